import { canonicalJson, type JsonObject, mapValues, valueAt } from '../../base/json.js';
import { UriTemplate, UriTemplateError, type UriValues } from '../../base/uri-template.js';
import type { Resource } from '../../catalog/model.js';
import { holdsScopes } from './access.js';
import type { Probe } from './probe.js';
import type { Answer } from './requests.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';
import type { Credential } from './target.js';

/** That of the era in which checks speak. */
const NOT_FOUND = -32002;
const MAX_READS = 4;

/** The resource is listed and read by those who may call its tool, and a read gives the tool what a call does. */
export async function resource(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const template = new UriTemplate((tool.resource as Resource).uri);
  const permitted = await probe.permitted();
  const scopeless = await session.target.credential({ scopes: [] });
  for (const held of [permitted, scopeless]) {
    const { answer, isListed } = await listing(probe, held, template);
    if (isListed !== holdsScopes(held, probe))
      throw new CheckFailed(
        `Its resource is ${isListed ? 'listed to a key without its scopes' : 'not listed'}.`,
        answer,
      );
  }

  const cases = probe
    .unconfirmed(probe.validInputs())
    .flatMap((input) => uriOf(template, input).map((uri) => ({ input, uri })))
    .slice(0, MAX_READS);
  if (cases.length === 0) throw new CheckSkipped('No arguments that fit its URI could be made up. Give it an example.');
  const read = (held: Credential, uri: string) => session.askMcp(held, 'resources/read', { uri });
  const isMissing = ({ body }: Answer) => valueAt(body, ['error', 'code']) === NOT_FOUND;
  const { inside } = session.target;
  for (const { input, uri } of cases) {
    inside?.takeInputs(tool);
    const [called, answer] = [await probe.call(permitted, input), await read(permitted, uri)];
    const [given = null, fromUri = null] = inside?.takeInputs(tool) ?? [];
    const hasResult = (valueAt(called.body, ['data', 'result']) ?? null) !== null;
    if (hasResult && valueAt(answer.body, ['result', 'contents', 0, 'uri']) !== uri)
      throw new CheckFailed(`A call succeeds, and reading ${uri} gives ${summary(answer)}`, answer);
    if (!readsAlike(given, fromUri))
      throw new CheckFailed(`Reading ${uri} does not give the tool the arguments ${canonicalJson(input)}.`, answer);
    if (holdsScopes(scopeless, probe)) continue;
    const refused = await read(scopeless, uri);
    if (!isMissing(refused))
      throw new CheckFailed(`A key without its scopes must not find ${uri}, and got ${summary(refused)}`, refused);
  }
}

async function listing({ session }: Probe, held: Credential, { text, variables }: UriTemplate) {
  const [method, list, key] =
    variables.length > 0
      ? ['resources/templates/list', 'resourceTemplates', 'uriTemplate']
      : ['resources/list', 'resources', 'uri'];
  const answer = await session.once(`${method} ${held.secret}`, () => session.askMcp(held, method));
  const items = valueAt(answer.body, ['result', list]);
  return { answer, isListed: Array.isArray(items) && items.some((item) => valueAt(item, [key]) === text) };
}

/** None if the template cannot say all of `input`. */
function uriOf(template: UriTemplate, input: JsonObject): string[] {
  const fits = ([name, value]: [string, unknown]) => template.variables.includes(name) && typeof value !== 'object';
  try {
    return Object.entries(input).every(fits) ? [template.expand(input as UriValues)] : [];
  } catch (error) {
    if (error instanceof UriTemplateError) return [];
    throw error;
  }
}

/** A URI has only text, so an argument that may be either a string or a number arrives as a string. */
function readsAlike(given: unknown, fromUri: unknown): boolean {
  const asText = (input: unknown) => canonicalJson(mapValues((input ?? {}) as JsonObject, String));
  return asText(given) === asText(fromUri);
}
