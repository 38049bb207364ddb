import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject, valueAt } from '../../base/json.js';
import { parseKeepingDigits } from '../../base/json-text.js';
import type { Provider } from '../../catalog/config.js';
import { fillText } from '../../catalog/templates.js';
import { adapt, InvalidArguments } from '../../dialects/adapt.js';
import { jsonOf } from '../../outbound/replies.js';
import { readSetting } from '../../outbound/secrets.js';
import { refuseStatus } from '../../outbound/statuses.js';
import { showProblems } from '../../schema/problems.js';
import { standalone } from '../../schema/references.js';
import type { SchemaObject } from '../../schema/schema.js';
import { type CheckRunner, runProjectCheck } from '../../workers/patterns/runner.js';
import { type Prepare, requestOptionsOf } from '../execution.js';

/** The reasons for finishing after which any text is only part of an answer. */
const UNFINISHED: Record<string, [Failure['code'], string]> = {
  length: ['upstream_error', "The model's answer was cut off at its limit of tokens."],
  error: ['upstream_error', "The model's answer was cut off by an error."],
  content_filter: ['unprocessable', "The provider's content filter stopped the answer."],
};

type Dialect = Required<Pick<Provider, 'maxTokensParameter' | 'responseFormat'>>;

/** What the provider at that address takes, where its settings do not say. */
export function dialectOf(settings: Provider, { hostname, searchParams }: URL): Dialect {
  // The newer models of OpenAI and Azure refuse max_tokens. Azure's older API versions, and most other servers, know only that name.
  const isAzure = /\.(openai|cognitiveservices)\.azure\.(com|us|cn)$/.test(hostname);
  const isOldVersion = (searchParams.get('api-version') ?? 'v1') < '2024-09';
  const isNewer = /(^|\.)api\.openai\.com$/.test(hostname) || (isAzure && !isOldVersion);
  return {
    maxTokensParameter: settings.maxTokensParameter ?? (isNewer ? 'max_completion_tokens' : 'max_tokens'),
    responseFormat: settings.responseFormat ?? (hostname === 'api.deepseek.com' ? 'json_object' : 'json_schema'),
  };
}

export const prepare: Prepare<'llm'> = (config, { templates, provider, catalog, tool, runCheck }) => {
  const service = provider(config.providerId);
  const url = service.endpoint('chat/completions');
  const settings = getOwn(catalog.providers, config.providerId) as Provider;
  const { maxTokensParameter, responseFormat } = dialectOf(settings, url);
  const model = config.model ?? readSetting(settings.model ?? '');
  const prompts = [
    ...(config.systemPrompt ? [{ role: 'system', template: templates.prompt(config.systemPrompt, []) }] : []),
    { role: 'user', template: templates.prompt(config.promptTemplate, []) },
  ];
  const wantsJson = config.outputMode === 'json' || config.outputSchema !== undefined;
  const schema = (config.outputSchema as SchemaObject | undefined) ?? (tool.responseMapping ? undefined : tool.output);
  const json = wantsJson
    ? jsonOutput(schema && standalone(schema, catalog.schemas), responseFormat, runCheck)
    : undefined;

  return async (input, call) => {
    const messages = [
      ...(json?.instructions ?? []),
      ...prompts.map(({ role, template }) => ({ role, content: fillText(template, input) })),
    ];
    const body = JSON.stringify({
      model,
      messages,
      temperature: config.temperature,
      [maxTokensParameter]: config.maxTokens,
      response_format: json?.format,
    });
    const reply = await service.request({
      url,
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      ...requestOptionsOf(call),
    });
    refuseStatus(reply);
    const choice = valueAt(await jsonOf(reply), ['choices', 0]);
    const [content, refusal] = ['content', 'refusal'].map((key) => valueAt(choice, ['message', key]));
    if (typeof refusal === 'string' && refusal !== '')
      throw new Failure('unprocessable', 'The model refused.', { outside: refusal, isRefusal: true });
    const unfinished = getOwn(UNFINISHED, String(valueAt(choice, ['finish_reason'])));
    if (unfinished)
      throw new Failure(...unfinished, {
        outside: typeof content === 'string' ? content : undefined,
        isRefusal: unfinished[0] === 'unprocessable',
      });
    if (typeof content !== 'string') throw new Failure('upstream_error', "The provider's reply holds no text.");
    return json ? json.read(content) : content;
  };
};

/** How JSON is asked for, and read. With a schema that is strict mode, whose root must be an object. */
function jsonOutput(
  schema: SchemaObject | undefined,
  format: Dialect['responseFormat'],
  runCheck: CheckRunner = runProjectCheck,
) {
  const { $defs, ...result } = schema ?? {};
  const isWrapped = schema?.type !== 'object';
  const adapted =
    schema &&
    adapt(
      isWrapped
        ? {
            type: 'object',
            properties: { result },
            required: ['result'],
            additionalProperties: false,
            $defs: $defs ?? {},
          }
        : schema,
      'openai-strict',
    );
  const isEnforced = adapted && format === 'json_schema';
  const fitting = adapted ? ` that fits this JSON Schema: ${JSON.stringify(adapted.schema)}` : '.';
  return {
    format: isEnforced
      ? { type: 'json_schema', json_schema: { name: 'result', strict: true, schema: adapted.schema } }
      : format === 'text'
        ? undefined
        : { type: 'json_object' },
    // OpenAI and DeepSeek refuse json_object unless a message asks for JSON.
    instructions: isEnforced ? [] : [{ role: 'system', content: `Answer with a JSON object${fitting}` }],
    async read(content: string): Promise<unknown> {
      const parsed = parseAnswer(content);
      if (!schema || !adapted) return parsed;
      const decoded = await runCheck(schema, parsed, (value) => decodeAnswer(adapted, value));
      if (decoded instanceof Failure)
        throw new Failure('upstream_error', "The model's answer does not fit its schema.", {
          outside: decoded.message,
        });
      return isWrapped ? decoded.result : decoded;
    },
  };
}

function parseAnswer(content: string): unknown {
  try {
    return parseKeepingDigits(content.trim().replace(/^```\w*\n(.*)```$/s, '$1'));
  } catch {
    throw new Failure('upstream_error', "The model's answer is not JSON.", { outside: content });
  }
}

function decodeAnswer(adapted: ReturnType<typeof adapt>, answer: unknown): JsonObject | Failure {
  try {
    return adapted.decode(answer);
  } catch (error) {
    if (!(error instanceof InvalidArguments)) throw error;
    return new Failure('upstream_error', showProblems(error.problems, 'it'));
  }
}
