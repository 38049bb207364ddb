// Each tool's arguments and last call in this tab, and the idempotency keys by which a write happens once.
import { canonicalJson } from '../../../base/json.js';
import type { CallResult, Failed, ToolDetail } from '../shapes.js';
import { ApiError, ask } from './api.js';
import type { Draft } from './form/draft.js';
import { createStore, type Store } from './store.js';
import { keep, recall } from './tab-storage.js';

/** The server keeps a key for a day. */
const KEY_LIFE_MS = 23 * 3_600_000;
/** A tab's storage holds about five million characters. */
const MAX_KEPT_LENGTH = 1_000_000;

const TOO_OLD: Failed = {
  code: 'idempotency_outcome_unknown',
  message: 'This call was first made too long ago for the server to recognize it. Nothing was sent.',
};

export interface Key {
  value: string;
  at: number;
}

export interface Run {
  body: string;
  key: Key;
  at: number;
  /** Neither `ms` nor `failure` is there until it has been answered. */
  ms?: number;
  failure?: Failed & { status: number };
}

interface Runs {
  draft?: Draft;
  last?: Run;
  result?: CallResult;
  isRunning?: boolean;
  /** By their arguments, the writes that may have happened without the person being shown a result. */
  doubtful: Record<string, Key>;
}

const stores = new Map<string, Store<Runs>>();

export function runsOf(tool: string): Store<Runs> {
  const known = stores.get(tool);
  if (known) return known;
  const { last, doubtful = {} } = recall<Runs>(`calls ${tool}`) ?? {};
  // A call that was under way when the page was left has lost its answer.
  if (last && last.ms === undefined) last.failure ??= failureOf(new ApiError());
  const store = createStore<Runs>({ last, doubtful, draft: recall(`draft ${tool}`), result: recall(`result ${tool}`) });
  stores.set(tool, store);
  return store;
}

export function setDraft(tool: string, draft: Draft): void {
  runsOf(tool).set({ draft });
  keep(`draft ${tool}`, draft);
}

/** Makes the call. A write that was sent before repeats its key, unless the person means it to happen again. */
export async function run({ name, class: kind }: ToolDetail, body: string, isRepeat = false): Promise<void> {
  const { last, doubtful, isRunning } = runsOf(name).get();
  if (isRunning) return;
  const isWrite = kind !== 'read';
  const call = identityOf(body);
  const { [call]: unsettled, ...others } = doubtful;
  const succeeded = last && !last.failure && identityOf(last.body) === call ? last.key : undefined;
  const earlier = isWrite && !isRepeat ? (unsettled ?? succeeded) : undefined;
  const key = earlier ?? { value: crypto.getRandomValues(new Uint32Array(4)).join('-'), at: Date.now() };
  const started = { body, key, at: Date.now() };
  const inDoubt = isWrite ? { ...others, [call]: key } : others;
  if (started.at - key.at > KEY_LIFE_MS)
    return record(name, { last: { ...started, failure: { ...TOO_OLD, status: 0 } }, doubtful: inDoubt });

  record(name, { last: started, doubtful: inDoubt, isRunning: true });
  const headers = { 'content-type': 'application/json', ...(isWrite && { 'idempotency-key': key.value }) };
  const began = performance.now();
  const { result, failure } = await ask<CallResult>(`tools/${name}`, { method: 'POST', headers, body }).then(
    (result) => ({ result, failure: undefined }),
    (error) => ({ result: undefined, failure: failureOf(error) }),
  );
  // A handler that stopped for a person goes on under the same key, without repeating its writes.
  const isUndone = failure?.verdict === 'not_done' && !failure.confirm_url && !failure.connect_url;
  // That a second attempt was turned away says nothing of the first.
  const isSettled = !failure || isUndone || (!earlier && wasTurnedAway(failure));
  const ended = { ...started, ms: Math.round(performance.now() - began), failure };
  record(name, { last: ended, doubtful: isSettled ? others : inDoubt, result });
}

/** Whether the call may yet end well, or has, so that the next step is to ask again with its key. */
export function isAwaited({ last, doubtful }: Runs): boolean {
  if (!last?.failure || last.failure.verdict || last.failure.code.startsWith('idempotency_')) return false;
  return Object.values(doubtful).some(({ value }) => value === last.key.value);
}

function record(tool: string, { last, doubtful, result, isRunning }: Runs): void {
  runsOf(tool).set({ last, doubtful, result, isRunning });
  keep(`result ${tool}`, result && JSON.stringify(result).length <= MAX_KEPT_LENGTH ? result : undefined);
  keep(`calls ${tool}`, { last, doubtful });
}

const failureOf = ({ status, body }: ApiError) => ({ ...body, status });

const wasTurnedAway = ({ status, verdict }: Failed & { status: number }) =>
  !verdict && status >= 400 && status < 500 && status !== 409;

/** The same for arguments that differ only in spacing or in the order of their keys. */
function identityOf(body: string): string {
  try {
    return canonicalJson(JSON.parse(body.trim() || '{}'));
  } catch {
    return `not JSON ${body}`;
  }
}
