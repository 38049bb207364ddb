import { ClientError, CONNECTION_FAILED, UNEXPECTED_RESPONSE } from './error.js';
import type { ListMode } from './lists.js';
import type { WaitOptions } from './tasks.js';
import type { CallResult } from './tool-types.js';
import { hasKeyArgument, type Transport } from './transport.js';

/** A model's call of a tool, whatever the provider. */
export interface ModelCall {
  id: string;
  name: string;
  /** The text that the model wrote, which need not be valid JSON. */
  arguments: string;
}

/** What to tell the model. */
export interface Answer {
  /** The call's `result_text`, or a refusal as `code: message`. */
  text: string;
  isError: boolean;
}

export interface AnswerOptions extends WaitOptions {
  /**
   * Gives a key to each call in which the model wrote no `idempotency_key`. The call's id alone will not do: some
   * providers give the same ids in every conversation, or every turn.
   */
  idempotencyKey?: (call: ModelCall) => string | undefined;
  /** In place of the client's: the mode in which the model's tools were listed. */
  mode?: ListMode;
}

/** How one provider spells calls and their answers. */
export interface Provider<Item, Message> {
  /** Gives nothing for an item that is not a call of a function. */
  callOf(item: Item, index: number): ModelCall | undefined;
  messageOf(id: string, answer: Answer, item: Item): Message;
}

/** Failures of the credential or of the way to the server, which would meet any other call of the model's too. */
const BEYOND_A_MODEL = new Set([
  'unauthorized',
  'method_not_allowed',
  'rate_limit_exceeded',
  'quota_exceeded',
  'service_unavailable',
  CONNECTION_FAILED,
  UNEXPECTED_RESPONSE,
]);

function isForModel(error: unknown): error is ClientError {
  if (!(error instanceof ClientError)) return false;
  return error.limitedTool !== undefined || !(BEYOND_A_MODEL.has(error.code) || error.code.startsWith('api_key_'));
}

export async function answerCall(transport: Transport, call: ModelCall, options: AnswerOptions = {}): Promise<Answer> {
  // The header would override the model's own key, which is all that ties its second try to its first.
  const idempotencyKey = hasKeyArgument(call.arguments) ? undefined : options.idempotencyKey?.(call);
  try {
    const data = await transport.call(call.name, call.arguments, { ...options, idempotencyKey });
    return { text: (data as CallResult).result_text, isError: false };
  } catch (error) {
    if (!isForModel(error)) throw error;
    return { text: `${error.code}: ${error.message}`, isError: true };
  }
}

/** Runs a turn's calls one at a time: any of them may write what the next one reads. */
export async function answerTurn<Item, Message>(
  transport: Transport,
  provider: Provider<Item, Message>,
  items: readonly Item[] | null | undefined,
  options?: AnswerOptions,
): Promise<Message[]> {
  const messages: Message[] = [];
  try {
    for (const [index, item] of (items ?? []).entries()) {
      const call = provider.callOf(item, index);
      if (call) messages.push(provider.messageOf(call.id, await answerCall(transport, call, options), item));
    }
  } catch (error) {
    if (error instanceof ClientError) error.answered = messages;
    throw error;
  }
  return messages;
}
