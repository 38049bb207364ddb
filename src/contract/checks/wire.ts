// Checks of how a tool travels: dialects, retries, the fence and the OpenAPI document.
import { randomUUID } from 'node:crypto';
import { canonicalJson, isObject, type JsonObject, mapValues, valueAt } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import { validateOpenApi } from '../../compiler/emit/validate-openapi.js';
import { EXPORTS, type ExportName } from '../../dialects/formats.js';
import { DIALECTS } from '../../dialects/providers/index.js';
import { violationsOf } from '../../dialects/rules/violations.js';
import { relaxed, wireOf } from '../../dialects/wire/index.js';
import { ERRORS_HEADING } from '../../runtime/partial-errors.js';
import { mayHoldFile } from '../../runtime/results/files.js';
import { showProblems } from '../../schema/problems.js';
import { mapRefs, SHARED } from '../../schema/references.js';
import type { Schema, SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { withText } from '../samples/edits.js';
import { expectCode, NEVER_VALID, type Probe } from './probe.js';
import type { Answer } from './requests.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';
import { FENCE_BREAKER } from './target.js';

const ROUND_TRIPS = 4;

export async function dialects(probe: Probe): Promise<void> {
  const { tool, session, inputs } = probe;
  const credential = await probe.permitted();
  const { inside } = session.target;
  if (session.catalog.exports.length === 0) throw new CheckSkipped('The project has no exports.');
  for (const name of session.catalog.exports as ExportName[]) {
    const asked = EXPORTS[name].dialect;
    const { answer, items } = await session.list(credential, name);
    const { schema, isStrict } = items.get(tool.name) ?? {};
    if (!isObject(schema)) throw new CheckFailed(`It is missing from the ${name} list.`, answer);
    const dialect = isStrict ? asked : relaxed(asked);
    const violations = violationsOf(schema, DIALECTS[dialect]);
    if (violations.length > 0)
      throw new CheckFailed(`Its provider would refuse the ${name} schema: ${listOf(violations, 'and')}.`, answer);

    const { encode } = wireOf(inputs.source, dialect);
    for (const input of inputs.valid.slice(0, ROUND_TRIPS)) {
      const sent = encode(input as never) as JsonObject;
      if (canonicalJson(inputs.source.decode(sent)) !== canonicalJson({ value: input }))
        throw new CheckFailed(`${canonicalJson(input)} does not survive the ${name} round trip.`);
      if (canonicalJson(sent) === canonicalJson(input) || (!inside && session.target.whyNotReal(tool))) continue;
      inside?.takeInputs(tool);
      const [plain, spelt] = [await probe.call(credential, input), await probe.call(credential, sent)];
      const [given, decoded] = inside?.takeInputs(tool) ?? [];
      if (plain.code !== spelt.code || canonicalJson([given ?? null]) !== canonicalJson([decoded ?? null])) {
        throw new CheckFailed(
          `Arguments as ${name} spells them do not reach the handler as plain ones do: ${summary(spelt)}`,
          spelt,
        );
      }
    }
  }
}

export async function idempotency(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const credential = await probe.permitted();
  const [input, ...others] = probe.unconfirmed(probe.validInputs());
  const key = randomUUID();
  const call = (sent: JsonObject) => probe.call(credential, sent, probe.route, key);
  const runs = () => session.target.inside?.takeInputs(tool) ?? [];

  runs();
  const [first, second] = [await call(input), await call(input)];
  if (first.code === 'not_implemented') throw new CheckSkipped(first.message);
  const [received, ...again] = runs();
  // No mock stands in for proposing.
  const hasRun = tool.proposes ? first.status === 200 : received !== undefined;
  if (!hasRun) throw new CheckFailed(`A keyed call did not run: ${probe.describe(first)}`, first);
  if (again.length > 0) throw new CheckFailed('A call that was repeated with its key ran again.', second);
  if (second.text !== first.text || second.headers.get('x-idempotent-replayed') !== 'true') {
    throw new CheckFailed(
      `A repeated call must give the first answer, with X-Idempotent-Replayed. It gave ${summary(second)}`,
      second,
    );
  }
  // Two inputs may be the same arguments once defaults are filled in, so the mock is asked what it gets.
  for (const candidate of tool.proposes ? [] : others.slice(0, 9)) {
    await probe.call(credential, candidate);
    if (canonicalJson(runs()) === canonicalJson([received])) continue;
    return expectCode(await call(candidate), 'idempotency_key_reused', 'A key that is reused with other arguments');
  }
}

export async function fence(probe: Probe): Promise<void> {
  const credential = await probe.permitted('hostile');
  const inputs = probe.unconfirmed(probe.validInputs());
  // A deployed handler cannot be made hostile, but it may repeat what it is sent.
  const baited = inputs.slice(0, 3).map((input) => withText(input, FENCE_BREAKER, probe.inputs.source.validator));
  let wasTried = false;
  for (const input of [...inputs.slice(0, 3), ...baited.filter(isObject)]) {
    const [answer, overMcp] = [await probe.call(credential, input), await probe.call(credential, input, 'mcp')];
    if (answer.status !== 200) continue;
    const data = valueAt(answer.body, ['data']);
    const { result = null, result_text: text, untrusted }: JsonObject = isObject(data) ? data : {};
    if (untrusted !== true) throw new CheckFailed('The result is not marked as untrusted.', answer);
    const { shown, isCut } = fenced(text, answer);
    const isWhole = !isCut && !mayHoldFile(JSON.stringify(result));
    if (isWhole && canonicalJson(shown) !== canonicalJson(result))
      throw new CheckFailed('The fenced text is not the result.', answer);
    if (!overMcp.code) fenced(valueAt(overMcp.body, ['result', 'content', 0, 'text']), overMcp);
    if (!probe.session.catalog.mcp.structuredContent && valueAt(overMcp.body, ['result', 'structuredContent'])) {
      throw new CheckFailed('The result is also sent unfenced, as structured content.', overMcp);
    }
    wasTried ||= JSON.stringify(shown).includes('<<<');
  }
  if (!wasTried) throw new CheckSkipped('No result could be made to hold the markers.');
}

const FENCE = String.raw`[^\n<]+\n<<<UNTRUSTED_CONTENT>>>\n([^\n]*)\n<<<END_UNTRUSTED_CONTENT>>>`;
/** Only two things may follow a result: the errors of partial data in a fence of their own, and the note on a cut. */
const FENCED = new RegExp(String.raw`^${FENCE}(?:${ERRORS_HEADING}${FENCE})?(\n[^<]*\bcut\b[^<]*)?$`);

/** What a fenced text holds. */
function fenced(text: unknown, answer: Answer): { shown: unknown; isCut: boolean } {
  const [, json, errors = '', note] = FENCED.exec(String(text)) ?? [];
  if (json === undefined || `${json} ${errors}`.includes('<<'))
    throw new CheckFailed('The result can leave its fence.', answer);
  try {
    return { shown: JSON.parse(json), isCut: note !== undefined };
  } catch {
    throw new CheckFailed('The fenced text is not JSON.', answer);
  }
}

export async function openApi(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const credential = await probe.permitted('real');
  const { document, shared } = await session.once(`document ${credential.secret}`, async () => {
    const answer = await session.send({ path: '/openapi.json', secret: credential.secret });
    await validateOpenApi(answer.text).catch((error: Error) => {
      throw new CheckFailed(`The OpenAPI document is not valid: ${error.message.trim()}`, answer);
    });
    return {
      document: answer,
      shared: mapValues((valueAt(answer.body, ['components', 'schemas']) ?? {}) as Record<string, Schema>, asShared),
    };
  });

  const mayRun = session.target.inside || !session.target.whyNotReal(tool);
  const inputs = [NEVER_VALID, ...(mayRun ? [tool.examples?.[0]?.input ?? probe.inputs.valid[0] ?? NEVER_VALID] : [])];
  for (const route of new Set([probe.route, 'actions'] as const)) {
    for (const input of inputs) {
      const answer = await probe.call(credential, input, route);
      const [path = ''] = answer.request.path.split('?');
      const stated = valueAt(document.body, ['paths', path, 'post', 'responses', answer.status]);
      const ref = valueAt(stated, ['$ref']);
      const response = typeof ref === 'string' ? valueAt(document.body, ref.split('/').slice(1)) : stated;
      const schema = valueAt(response, ['content', 'application/json', 'schema']);
      if (!isObject(schema))
        throw new CheckFailed(`The OpenAPI document does not describe this ${answer.status}.`, answer);
      const validator =
        typeof ref === 'string'
          ? session.once(`${credential.secret} ${ref}`, () => new Validator(asShared(schema), { shared }))
          : new Validator(asShared(schema), { shared });
      const problems = validator.problems(answer.body ?? null);
      if (problems.length > 0)
        throw new CheckFailed(`The answer does not fit the OpenAPI document: ${showProblems(problems, 'it')}.`, answer);
    }
  }
}

function asShared<S extends Schema | SchemaObject>(schema: S): S {
  return mapRefs(schema, (ref) => ref.replace('#/components/schemas/', SHARED));
}
