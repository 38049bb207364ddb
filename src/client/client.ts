import { type AiSdkOptions, type AiSdkTool, aiSdkTools } from './ai-sdk.js';
import { type Answer, type AnswerOptions, answerCall, answerTurn, type ModelCall } from './answer.js';
import type {
  DeferredListOptions,
  DeferredTools,
  ListedTools,
  ListFormat,
  ListOptions,
  ListQuery,
  SearchOptions,
} from './lists.js';
import {
  ANTHROPIC,
  type AnthropicBlock,
  CHAT,
  type ChatToolCall,
  type ChatToolMessage,
  type FunctionCallOutput,
  type FunctionResponsePart,
  GEMINI,
  type GeminiItem,
  RESPONSES,
  type ResponseItem,
  type ToolResultBlock,
} from './providers.js';
import type { Task } from './response.js';
import type { WaitOptions } from './tasks.js';
import type { AnyTools, CallParameters, CallResult, MetaName, NameOf, ToolTypes, TypesOf } from './tool-types.js';
import { type ClientOptions, type ToolCallOptions, Transport } from './transport.js';

export interface Client<Tools extends Record<keyof Tools, ToolTypes> = AnyTools> {
  /** The `read` and `write` tools that the credential may call, in a provider's own shape. */
  listTools<Format extends ListFormat = 'ayinbox'>(options?: ListOptions<Format>): Promise<ListedTools[Format][]>;

  /** The provider's deferred form of the list, with its own search tool. */
  listTools<Format extends keyof DeferredTools>(options: DeferredListOptions<Format>): Promise<DeferredTools[Format][]>;

  /** The best matches for `query` among the tools that the credential may call, the best first. */
  search<Format extends ListFormat = 'ayinbox'>(
    query: string,
    options?: SearchOptions<Format>,
  ): Promise<ListedTools[Format][]>;

  /** The list as the `tools` of the AI SDK's `generateText` and `streamText`, each with its `execute`. */
  aiSdkTools(options?: AiSdkOptions): Promise<Record<string, AiSdkTool>>;

  /** Calls a tool on the tool surface, which gives the result and the text for a model. */
  call<Name extends NameOf<Tools, 'read' | 'write'> | MetaName>(
    name: Name,
    ...rest: CallParameters<TypesOf<Tools, Name>['arguments'], ToolCallOptions>
  ): Promise<CallResult<TypesOf<Tools, Name>['output']>>;

  /** Calls a tool as an application's own code does, and gives the bare result. `send` needs a `--can-send` key. */
  action<Name extends NameOf<Tools, 'read' | 'write' | 'send'>>(
    name: Name,
    ...rest: CallParameters<Tools[Name]['arguments']>
  ): Promise<Tools[Name]['output']>;

  /** How a task stands. `call` and `action` wait for their own, and give its id to `onTask`. */
  getTask(id: string, options?: Pick<WaitOptions, 'signal'>): Promise<Task>;

  /** Waits for a task that this caller started earlier, and gives or throws what that `call` or `action` would have. */
  waitForTask<Result = unknown>(id: string, options?: WaitOptions): Promise<Result>;

  /** Asks for a task to be stopped. One that has ended stays as it is. */
  cancelTask(id: string, options?: Pick<WaitOptions, 'signal'>): Promise<Task>;

  /** Runs one call of a model's. A refusal that the model can act on is an answer, and is not thrown. */
  answer(call: ModelCall, options?: AnswerOptions): Promise<Answer>;

  /** Answers the `tool_calls` of an OpenAI chat message, in order. */
  answerChat(
    toolCalls: readonly ChatToolCall[] | null | undefined,
    options?: AnswerOptions,
  ): Promise<ChatToolMessage[]>;

  /** Answers the `function_call` items in the `output` of an OpenAI response, in order. */
  answerResponses(output: readonly ResponseItem[], options?: AnswerOptions): Promise<FunctionCallOutput[]>;

  /** Answers the `tool_use` blocks in the `content` of an Anthropic message, in order, for the next user message. */
  answerAnthropic(content: readonly AnthropicBlock[], options?: AnswerOptions): Promise<ToolResultBlock[]>;

  /** Answers a Gemini response's `functionCalls`, or those among its parts, in order, for the next user message. */
  answerGemini(calls: readonly GeminiItem[] | undefined, options?: AnswerOptions): Promise<FunctionResponsePart[]>;
}

/** A client of a toolc server. `Tools` is the interface in `generated/types.ts`; without it, any name is taken. */
export function createClient<Tools extends Record<keyof Tools, ToolTypes> = AnyTools>(
  clientOptions: ClientOptions,
): Client<Tools> {
  const transport = new Transport(clientOptions);
  const calling =
    (route: 'call' | 'action') =>
    async (name: string, args: unknown = {}, options?: ToolCallOptions) =>
      transport[route](name, JSON.stringify(args, refuseLoss), options);
  return {
    listTools: ((options: ListQuery = {}) => transport.list(options)) as Client['listTools'],
    search: ((q, options) => transport.list({ ...options, q })) as Client['search'],
    aiSdkTools: (options) => aiSdkTools(transport, options),
    call: calling('call') as Client<Tools>['call'],
    action: calling('action') as Client<Tools>['action'],
    getTask: (id, options) => transport.getTask(id, options),
    waitForTask: ((id, options) => transport.waitForTask(id, options)) as Client['waitForTask'],
    cancelTask: (id, options) => transport.cancelTask(id, options),
    answer: (call, options) => answerCall(transport, call, options),
    answerChat: (toolCalls, options) => answerTurn(transport, CHAT, toolCalls, options),
    answerResponses: (output, options) => answerTurn(transport, RESPONSES, output, options),
    answerAnthropic: (content, options) => answerTurn(transport, ANTHROPIC, content, options),
    answerGemini: (calls, options) => answerTurn(transport, GEMINI, calls, options),
  };
}

/** Left alone, JSON writes NaN and an invalid date as null, and a Map as `{}`. */
function refuseLoss(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  const isLost =
    typeof value === 'number'
      ? !Number.isFinite(value)
      : value === null
        ? this[key] instanceof Date
        : !/^\[object (Object|Array|String|Boolean|Undefined)\]$/.test(Object.prototype.toString.call(value));
  if (isLost) throw new TypeError(`The argument ${JSON.stringify(key)} is a value that JSON cannot hold.`);
  return value;
}
