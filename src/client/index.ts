export type { AiSdkOptions, AiSdkTool } from './ai-sdk.js';
export type { Answer, AnswerOptions, ModelCall } from './answer.js';
export { type Client, createClient } from './client.js';
export { ClientError, type ErrorCode } from './error.js';
export type {
  DeferredListOptions,
  DeferredTools,
  ListedTools,
  ListFormat,
  ListMode,
  ListOptions,
  SearchOptions,
} from './lists.js';
export type { ChatToolMessage, FunctionCallOutput, FunctionResponsePart, ToolResultBlock } from './providers.js';
export type { Task } from './response.js';
export type { WaitOptions } from './tasks.js';
export type { CallResult, ContentBlock } from './tool-types.js';
export type { CallOptions, ClientOptions, ToolCallOptions } from './transport.js';
