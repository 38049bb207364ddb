import type { Provider } from './answer.js';

export interface ChatToolCall {
  id: string;
  type?: string;
  function?: { name: string; arguments: string };
}

export interface ChatToolMessage {
  role: 'tool';
  tool_call_id: string;
  content: string;
}

interface FunctionCall {
  type: 'function_call';
  call_id: string;
  name: string;
  arguments: string;
}

export type ResponseItem = FunctionCall | { type: string };

export interface FunctionCallOutput {
  type: 'function_call_output';
  call_id: string;
  output: string;
}

interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

export type AnthropicBlock = ToolUseBlock | { type: string };

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: string;
  is_error: boolean;
}

interface GeminiCall {
  id?: string;
  name?: string;
  args?: Record<string, unknown>;
}

/** One of a response's `functionCalls`, or a part of its content. */
export type GeminiItem = GeminiCall & { functionCall?: GeminiCall; text?: string };

export interface FunctionResponsePart {
  functionResponse: { id?: string; name: string; response: { output: string } | { error: string } };
}

export const CHAT: Provider<ChatToolCall, ChatToolMessage> = {
  callOf: ({ id, function: called }) =>
    called ? { id, name: called.name, arguments: textOf(called.arguments) } : undefined,
  messageOf: (id, { text }) => ({ role: 'tool', tool_call_id: id, content: text }),
};

export const RESPONSES: Provider<ResponseItem, FunctionCallOutput> = {
  callOf(item) {
    if (item.type !== 'function_call') return undefined;
    const { call_id, name, arguments: text } = item as FunctionCall;
    return { id: call_id, name, arguments: textOf(text) };
  },
  messageOf: (id, { text }) => ({ type: 'function_call_output', call_id: id, output: text }),
};

export const ANTHROPIC: Provider<AnthropicBlock, ToolResultBlock> = {
  callOf(block) {
    if (block.type !== 'tool_use') return undefined;
    const { id, name, input } = block as ToolUseBlock;
    return { id, name, arguments: JSON.stringify(input ?? {}) };
  },
  messageOf: (id, { text, isError }) => ({ type: 'tool_result', tool_use_id: id, content: text, is_error: isError }),
};

export const GEMINI: Provider<GeminiItem, FunctionResponsePart> = {
  callOf(item, index) {
    // A call may have no id, and a key that is made from the id must still tell a turn's calls apart.
    const { id = `call_${index}`, name, args } = item.functionCall ?? item;
    return name === undefined ? undefined : { id, name, arguments: textOf(args) };
  },
  messageOf(_, { text, isError }, item) {
    const { id, name = '' } = item.functionCall ?? item;
    return { functionResponse: { ...(id && { id }), name, response: isError ? { error: text } : { output: text } } };
  },
};

/** A server that only imitates OpenAI's API may give arguments already parsed, or none. */
function textOf(args: unknown): string {
  return typeof args === 'string' ? args : JSON.stringify(args ?? {});
}
