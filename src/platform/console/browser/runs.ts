// Each tool's arguments and last call in this tab, and the idempotency keys by which a write happens once.
import { canonicalJson, getOwn } from '../../../base/json.js';
import type { Answers, Asked, CallAnswer, CallResult, Failed, TaskView, ToolDetail } from '../shapes.js';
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
  /** The questions at which it has stopped. */
  asked?: Asked;
  task?: TaskView;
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
export async function run(tool: ToolDetail, body: string, isRepeat = false): Promise<void> {
  const { last, doubtful, isRunning } = runsOf(tool.name).get();
  if (isRunning || isUnderWay(last)) return;
  const call = identityOf(body);
  const succeeded = last && !last.failure && identityOf(last.body) === call ? last.key : undefined;
  const earlier = tool.class !== 'read' && !isRepeat ? (getOwn(doubtful, call) ?? succeeded) : undefined;
  const key = earlier ?? { value: crypto.getRandomValues(new Uint32Array(4)).join('-'), at: Date.now() };
  await send(tool, { body, key, at: Date.now() }, !earlier);
}

/** Goes on with the last call, which stopped to ask. */
export async function sendAnswers(tool: ToolDetail, answers: Answers): Promise<void> {
  const { last, isRunning } = runsOf(tool.name).get();
  if (!last || isRunning) return;
  await send(tool, { body: last.body, key: last.key, asked: last.asked, at: Date.now() }, false, answers);
}

async function send({ name, class: kind }: ToolDetail, started: Run, isFirst: boolean, answers?: Answers) {
  const { key, body } = started;
  const isWrite = kind !== 'read';
  const doubtful = { ...runsOf(name).get().doubtful, ...(isWrite && { [identityOf(body)]: key }) };
  if (started.at - key.at > KEY_LIFE_MS)
    return record(name, { last: { ...started, asked: undefined, failure: { ...TOO_OLD, status: 0 } }, doubtful });

  record(name, { last: started, doubtful, isRunning: true });
  const headers = { 'content-type': 'application/json', ...(isWrite && { 'idempotency-key': key.value }) };
  // The arguments stay text, so that their numbers arrive as they were typed.
  const sent = answers ? `{"arguments":${body},${JSON.stringify(answers).slice(1)}` : body;
  const began = performance.now();
  const answer = await ask<CallAnswer>(`tools/${name}${answers ? '/answers' : ''}`, {
    method: 'POST',
    headers,
    body: sent,
  }).catch((error) => ({ failure: failureOf(error) }));
  const ended = { ...started, asked: undefined, ms: Math.round(performance.now() - began) };
  if ('result' in answer) return settle(name, ended, isFirst, answer);
  if ('task' in answer) return followTask(name, ended, answer.task);
  if ('asked' in answer) return record(name, { last: { ...ended, ...answer }, doubtful });
  // An answer that was refused can be mended.
  const asked = answer.failure.code === 'input_required' ? started.asked : undefined;
  settle(name, { ...ended, ...answer, asked }, isFirst);
}

/** Takes in the latest that is known of a call's task. */
export function followTask(tool: string, last: Run, { result, failure: failed, ...view }: TaskView): void {
  // The audit and a handler's stack go by the request that started it.
  const task = { ...view, requestId: last.task?.requestId ?? view.requestId };
  const failure = failed && { ...failed, request_id: task.requestId };
  if (result || failure) settle(tool, { ...last, task, failure, ms: task.ms }, false, result);
  else record(tool, { last: { ...last, task, ms: task.ms }, doubtful: runsOf(tool).get().doubtful });
}

export function isUnderWay(last: Run | undefined): boolean {
  return !last?.failure && (last?.task?.status === 'working' || last?.task?.status === 'input_required');
}

/** Records how a call ended, and forgets its key unless that may be needed again. */
export function settle(tool: string, last: Run, isFirst: boolean, result?: CallResult): void {
  const { failure, asked } = last;
  const { doubtful } = runsOf(tool).get();
  const { [identityOf(last.body)]: _, ...others } = doubtful;
  // A handler that stopped for a person goes on under the same key, without repeating its writes.
  const isUndone = failure?.verdict === 'not_done' && !failure.confirm_url && !failure.connect_url && !asked;
  // That a second attempt was turned away says nothing of the first.
  const isSettled = !failure || isUndone || (isFirst && wasTurnedAway(failure));
  record(tool, { last, doubtful: isSettled ? others : doubtful, result });
}

/** Whether the call may yet end well, or has, so that the next step is to ask again with its key. */
export function isAwaited({ last, doubtful }: Runs): boolean {
  if (!last?.failure || last.asked || last.failure.verdict || last.failure.code.startsWith('idempotency_'))
    return false;
  return Object.values(doubtful).some(({ value }) => value === last.key.value);
}

function record(tool: string, { last, doubtful, result, isRunning }: Runs): void {
  runsOf(tool).set({ last, doubtful, result, isRunning });
  keep(`result ${tool}`, result && JSON.stringify(result).length <= MAX_KEPT_LENGTH ? result : undefined);
  keep(`calls ${tool}`, { last, doubtful });
}

export const failureOf = ({ status, body }: ApiError) => ({ ...body, status });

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
