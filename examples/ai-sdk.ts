import { openai } from '@ai-sdk/openai';
import { generateText, stepCountIs } from 'ai';
import { toolc } from './client.js';

const { text } = await generateText({
  model: openai.chat('gpt-5'),
  prompt: 'Draft a reply to the newest unread conversation.',
  tools: await toolc.aiSdkTools({ provider: 'openai', strict: true }),
  stopWhen: stepCountIs(10),
});
console.log(text);
