import { canonicalJson, getOwn } from '../../catalog/json.js';
import type { Setting } from '../../catalog/methods/config.js';
import { type ScopeRule, scopesIn, type Tool, type ToolClass } from '../../catalog/model.js';
import { listOf } from '../../catalog/words.js';
import type { ChangeCode, Note } from './rules.js';

/** How far a class can be reached from: by a model, by an application's key, or by a person alone. */
const REACH: Record<ToolClass, number> = { read: 2, write: 2, send: 1, operator: 0 };

/** Each set of scopes that is enough. */
export function sufficientSets(rule: ScopeRule): string[][] {
  return Array.isArray(rule) ? [rule] : rule.anyOf.map((scope) => [scope]);
}

export function gained(before: readonly string[] = [], after: readonly string[] = []): string[] {
  return after.filter((item) => !before.includes(item));
}

export function originOf(address: Setting): string {
  if (typeof address !== 'string') return `$${address.env}`;
  return URL.canParse(address) ? new URL(address).origin : address;
}

/** Where a tool's execution method sends its arguments, as far as its own file says. */
function destination({ api, http, graphql, soap, grpc, llm }: Tool): string | undefined {
  const address = http?.path ?? (graphql ?? soap ?? grpc)?.endpoint;
  if (llm) return `the provider ${llm.providerId}`;
  return api && !/^https?:/i.test(String(address)) ? `the API ${api}` : address && originOf(address);
}

/** Whether every credential that meets `a` meets `b`. */
function implies(a: ScopeRule, b: ScopeRule): boolean {
  return sufficientSets(a).every((held) => sufficientSets(b).some((needed) => gained(held, needed).length === 0));
}

function showRule(rule: ScopeRule): string {
  // In full, as the fingerprint is made of the message.
  const scopes = scopesIn(rule).toSorted();
  return listOf(scopes, Array.isArray(rule) ? 'and' : 'or', scopes.length) || 'no scope';
}

/** What changed in one tool, apart from its schemas. */
export function toolChanges(before: Tool, after: Tool, toolsets: Record<string, string>): Note[] {
  const notes: Note[] = [];
  const when = (holds: unknown, code: ChangeCode, key: string, message: string) =>
    holds && notes.push({ code, path: [key], message });

  const reclassed = `Its class was ${before.class}, and is now ${after.class}`;
  when(
    REACH[after.class] < REACH[before.class],
    'tool-hidden',
    'class',
    `${reclassed}, so its callers can no longer reach it.`,
  );
  when(
    REACH[after.class] > REACH[before.class],
    'tool-exposed',
    'class',
    `${reclassed}, so ${after.class === 'send' ? 'a key' : 'a model'} can call it.`,
  );
  when(
    before.class === 'write' && after.class === 'read',
    'write-made-read',
    'class',
    `${reclassed}, so it is neither audited nor kept from running twice.`,
  );
  when(
    before.class === 'read' && after.class === 'write',
    'write-added',
    'class',
    `${reclassed}, and the keys that could call it still can.`,
  );

  const rescoped = `It needed ${showRule(before.scopes)}, and now needs ${showRule(after.scopes)}`;
  when(!implies(before.scopes, after.scopes), 'scope-added', 'scopes', `${rescoped}, so some keys lose it.`);
  when(!implies(after.scopes, before.scopes), 'scope-dropped', 'scopes', `${rescoped}, so more keys can call it.`);

  for (const name of gained(after.toolsets, before.toolsets))
    when(
      Object.hasOwn(toolsets, name),
      'toolset-left',
      'toolsets',
      `It is no longer listed under the toolset ${name}.`,
    );
  for (const name of gained(after.appliesLimits, before.appliesLimits))
    when(true, 'limit-dropped', 'appliesLimits', `Keys that are limited by ${name} can no longer call it.`);
  for (const name of gained(before.appliesLimits, after.appliesLimits))
    when(true, 'limit-applied', 'appliesLimits', `Keys that are limited by ${name} can now call it.`);
  for (const [name, { from }] of Object.entries(before.bind ?? {})) {
    const now = getOwn(after.bind, name)?.from;
    when(!now, 'bind-dropped', 'bind', `The argument ${name} is no longer filled in by the server.`);
    when(
      now && canonicalJson(now) !== canonicalJson(from),
      'bind-changed',
      'bind',
      `The argument ${name} was bound to ${canonicalJson(from)}, and is now bound to ${canonicalJson(now ?? '')}.`,
    );
  }

  const [went, goes] = [before, after].map(destination);
  when(
    goes && went !== goes,
    'origin-changed',
    'name',
    `Its arguments went to ${went ?? 'its own code'}, and now go to ${goes}.`,
  );

  when(!before.idempotency && after.idempotency, 'key-required', 'idempotency', 'It now needs an idempotency key.');
  when(!before.confirm && after.confirm, 'confirm-required', 'confirm', 'A person must now confirm each call.');
  when(before.confirm && !after.confirm, 'confirm-dropped', 'confirm', 'It now runs without a person confirming it.');
  when(!before.trusted && after.trusted, 'trusted-set', 'trusted', 'Its result now reaches a model unfenced.');
  when(
    before.description !== after.description,
    'description-changed',
    'description',
    'Its description changed, which may change when a model calls it.',
  );
  when(
    after.timeoutMs < before.timeoutMs,
    'timeout-shortened',
    'timeout',
    `Its timeout went from ${before.timeoutMs} ms to ${after.timeoutMs} ms.`,
  );

  const harmless = {
    title: before.title !== after.title,
    toolsets: gained(before.toolsets, after.toolsets).length > 0,
    bind: gained(Object.keys(before.bind ?? {}), Object.keys(after.bind ?? {})).length > 0,
    idempotency: before.idempotency && !after.idempotency,
    trusted: before.trusted && !after.trusted,
    destructive: before.destructive !== after.destructive,
    deprecated: before.deprecated !== after.deprecated,
    timeout: after.timeoutMs > before.timeoutMs,
  };
  for (const [key, hasChanged] of Object.entries(harmless))
    when(hasChanged, 'setting-changed', key, `Its "${key}" changed.`);
  return notes;
}
