// Checks of who may see and call a tool. Each probe has invalid arguments, so it does nothing even where a check fails.
import { valueAt } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import { reachesModels, type ScopeRule } from '../../catalog/model.js';
import { EXPORT_NAMES } from '../../dialects/formats.js';
import { expectCode, NEVER_VALID, type Probe } from './probe.js';
import { UNKNOWN_KEY } from './requests.js';
import { CheckFailed, CheckSkipped, type Route, summary } from './session.js';
import type { Credential } from './target.js';

const ROUTES: Route[] = ['agent', 'mcp', 'actions'];

/** Worked out here from the definition, and not by the gate that is being checked. */
export function meetsRule({ scopes }: Credential, rule: ScopeRule): boolean {
  const holds = (scope: string) => scopes.includes(scope);
  return Array.isArray(rule) ? rule.every(holds) : rule.anyOf.some(holds);
}

export const holdsScopes = (held: Credential, { tool }: Probe): boolean => meetsRule(held, tool.scopes);

export async function credential(probe: Probe): Promise<void> {
  const unknown = { secret: UNKNOWN_KEY, scopes: [], canSend: false };
  for (const route of ROUTES) {
    const answer = await probe.call(undefined, NEVER_VALID, route);
    if (answer.status !== 401)
      throw new CheckFailed(`A call without a credential must be a 401, and gave ${summary(answer)}`, answer);
  }
  expectCode(await probe.call(unknown, NEVER_VALID, 'agent'), 'unauthorized', 'A call with an unknown key');
}

export async function scope(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const { scopes } = tool;
  const isSend = probe.route === 'actions';
  const needs = Array.isArray(scopes) ? scopes.map((it) => [it]) : [scopes.anyOf];
  if (needs.length === 0) throw new CheckSkipped('It needs no scope.');
  for (const missing of needs) {
    const others = Object.keys(session.catalog.scopes).filter((it) => !missing.includes(it));
    const lacking = await session.target.credential({ scopes: others, canSend: isSend });
    // Without --can-send the answer is a 404 whatever the scopes are, which would prove nothing.
    if (isSend && !lacking.canSend) throw new CheckSkipped('A send tool is not called on a deployed server.');
    if (holdsScopes(lacking, probe))
      throw new CheckSkipped('The key holds its scopes. Run again with one that does not.');
    for (const route of isSend ? (['actions'] as const) : ROUTES) {
      const named = missing.filter((it) => !lacking.scopes.includes(it));
      const answer = await probe.call(lacking, NEVER_VALID, route);
      expectCode(answer, isSend ? 'not_found' : 'forbidden', `A call without ${listOf(named, 'or') || 'its scopes'}`);
      if (!isSend && !named.every((it) => answer.message.includes(it)))
        throw new CheckFailed(`The 403 does not name ${listOf(named, 'or')}.`, answer);
    }
  }
}

export async function listEqualsCall(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  for (const held of await session.usualCredentials()) {
    const isMeant = reachesModels(tool) && holdsScopes(held, probe);
    for (const route of ['agent', 'mcp'] as const) {
      const list = await session.list(held, route === 'agent' ? 'ayinbox' : undefined);
      const isListed = list.items.has(tool.name);
      const answer = await probe.call(held, NEVER_VALID, route);
      const isCallable = !['not_found', 'forbidden'].includes(answer.code ?? '');
      const where = `${route === 'mcp' ? 'Over MCP' : 'On the tool surface'}, a key with ${listOf(held.scopes, 'and', 5) || 'no scopes'}`;
      if (isListed !== isCallable)
        throw new CheckFailed(
          `${where} ${isListed ? 'is shown it and cannot call it' : 'can call it and is not shown it'}.`,
          answer,
        );
      if (isListed !== isMeant)
        throw new CheckFailed(
          `${where} ${isListed ? 'has it, and should not' : 'does not have it, and should'}.`,
          list.answer,
        );
    }
  }
}

export async function hidden(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  for (const held of await session.credentials({}, { canSend: true })) {
    for (const name of [undefined, ...EXPORT_NAMES]) {
      const { answer, items } = await session.list(held, name);
      if (items.has(tool.name))
        throw new CheckFailed(`This ${tool.class} tool is in a list that models are given.`, answer);
    }
    // Whether a deployed key was minted with --can-send shows only in the document that the server gives it.
    const document = await session.once(`openapi ${held.secret}`, () =>
      session.send({ path: '/openapi.json', secret: held.secret }),
    );
    const maySend =
      tool.class === 'send' &&
      (held.canSend || (!session.target.inside && valueAt(document.body, ['paths', `/v1/actions/${tool.name}`])));
    for (const route of maySend ? (['agent', 'mcp'] as const) : ROUTES) {
      expectCode(await probe.call(held, NEVER_VALID, route), 'not_found', `A call of this ${tool.class} tool`);
    }
  }
}
