// The providers, a line each.
export { anthropic } from './anthropic.js';
export { gemini } from './gemini.js';
export { openai } from './openai.js';
