import { type AnswerOptions, answerCall, type ModelCall } from './answer.js';
import type { ListedTools, ListOptions } from './lists.js';
import type { Transport } from './transport.js';

/** The format that carries each provider's dialect. OpenAI's is the one that always says whether a tool is strict. */
const FORMATS = { openai: 'openai-responses', anthropic: 'anthropic', gemini: 'gemini' } as const;
type Listed = ListedTools[(typeof FORMATS)[keyof typeof FORMATS]];

export interface AiSdkOptions
  extends Omit<ListOptions, 'format' | 'defer'>,
    Pick<AnswerOptions, 'idempotencyKey' | 'onTask'> {
  /** Whose dialect the schemas are written in. The default is `openai`. */
  provider?: keyof typeof FORMATS;
}

export interface AiSdkTool {
  description: string;
  strict?: boolean;
  // biome-ignore lint/suspicious/noExplicitAny: the SDK's type has a unique symbol, which only an import could name.
  inputSchema: any;
  execute(
    input: unknown,
    options: { toolCallId: string; messages?: unknown[]; abortSignal?: AbortSignal },
  ): Promise<string>;
}

/** One turn of the model's, with its latest call. */
interface Step {
  id: string;
  latest?: Promise<unknown>;
}

export async function aiSdkTools(
  transport: Transport,
  { provider = 'openai', idempotencyKey, onTask, ...options }: AiSdkOptions = {},
): Promise<Record<string, AiSdkTool>> {
  if (!Object.hasOwn(FORMATS, provider))
    throw new TypeError(`provider must be one of ${Object.keys(FORMATS).join(', ')}.`);
  const listed = (await transport.list({ ...options, format: FORMATS[provider], defer: false })) as Listed[];

  const steps = new WeakMap<object, Step>();
  /** The SDK gives all calls of a step the same array. Calls that come with no conversation count as one step. */
  function stepOf(messages: unknown[] | undefined): Step {
    const key = messages?.length ? messages : listed;
    if (!steps.has(key)) steps.set(key, { id: crypto.randomUUID() });
    return steps.get(key) as Step;
  }

  const toolOf = (tool: Listed): AiSdkTool => ({
    description: tool.description,
    strict: 'strict' in tool ? tool.strict : undefined,
    inputSchema: inputSchemaOf(tool),
    execute(input, { toolCallId, messages, abortSignal }) {
      const step = stepOf(messages);
      const call = { id: toolCallId, name: tool.name, arguments: JSON.stringify(input ?? {}) };
      const ownKey = () => keyOf(call, step);
      const settings = { mode: options.mode, idempotencyKey: idempotencyKey ?? ownKey, onTask, signal: abortSignal };
      const run = async () => (await answerCall(transport, call, settings)).text;
      // The SDK starts a step's calls at once, but any of them may write what the next one reads.
      const answered = step.latest?.then(run, run) ?? run();
      step.latest = answered;
      return answered;
    },
  });
  return Object.fromEntries(listed.map((tool) => [tool.name, toolOf(tool)]));
}

/** The call's id alone will not do, since some providers give `call_0` in every step. */
function keyOf({ id, name }: ModelCall, step: Step): string | undefined {
  // A script that stopped for a confirmation goes on in a later step. Under a new key it would make its writes again.
  if (name === 'run_code') return undefined;
  return `${step.id}:${id.replace(/[^!-~]/g, '_').slice(-200)}`;
}

/**
 * What the SDK's `jsonSchema()` makes, which leaves validation to the server. A Standard Schema would not do: the SDK
 * closes every object in it.
 */
function inputSchemaOf(tool: Listed): object {
  const jsonSchema =
    'parameters' in tool ? tool.parameters : 'input_schema' in tool ? tool.input_schema : tool.parametersJsonSchema;
  return { [Symbol.for('vercel.ai.schema')]: true, jsonSchema, validate: undefined };
}
