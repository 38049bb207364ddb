export type { Answer, AnswerOptions, ModelCall } from './answer.js';
export { type Client, createClient } from './client.js';
export { ClientError } from './error.js';
export type { ListedTools, ListFormat, ListOptions } from './lists.js';
export type { ChatToolMessage, FunctionCallOutput, ToolResultBlock } from './providers.js';
export type { CallResult, ContentBlock } from './tool-types.js';
export type { CallOptions, ClientOptions } from './transport.js';
