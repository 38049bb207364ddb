import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { DAY_MS } from '../base/time.js';
import { DEFAULT_TIMEOUT_MS, type Tool } from '../catalog/model.js';
import type { AuditRecord } from '../store/audit.js';
import { type Claim, Claims } from '../store/claims.js';
import { type Clock, clockOf, TOLERANCE_MS } from '../store/clock.js';
import type { Store } from '../store/store.js';
import type { OtherKey, Outcome } from './call.js';
import type { Caller } from './caller.js';
import { digest, type KeyedCall } from './keyed-call.js';
import type { Log } from './log.js';
import { type Quota, ROW_BYTES } from './quota.js';
import { NO_OUTCOME, readOutcome, withoutResult, writeOutcome } from './stored-outcome.js';
import type { Tasks } from './tasks/index.js';
import { keyActionOf } from './verdict.js';

/** A claim that took longer than this has its deadline put right. */
const SLOW_CLAIM_MS = 100;

/** Starts the alias that says for whom a key was claimed. No hash has a colon. */
const SUBJECT = 'for:';
/** Starts the alias that names the task which the key started. That task holds the outcome. */
const TASK = 'task:';

const REUSED = new Failure(
  'idempotency_key_reused',
  'This idempotency key was used for another tool or other arguments. Use a new key.',
);
const IN_PROGRESS = new Failure(
  'tool_call_in_progress',
  'The first call with this idempotency key has not ended. Repeat this one shortly.',
);
const UNKNOWN = new Failure(
  'idempotency_outcome_unknown',
  'The first call with this idempotency key ended without a result, and may have taken effect. It will not run again: check what happened, and use a new key if it is still needed.',
  { verdict: 'unknown' },
);

/** Runs a call at most once for its key, across retries, processes and crashes. */
export class Idempotency {
  readonly #claims: Claims;
  readonly #clock: Clock;
  readonly #prefixes = new WeakMap<Caller, string>();

  /** With `isPersonal`, a result may have been got with its subject's own token, and one credential may serve many subjects. */
  constructor(
    store: Store,
    private readonly log: Log,
    private readonly isPersonal: boolean,
    private readonly tasks: () => Promise<Pick<Tasks, 'repeat'>>,
  ) {
    this.#claims = new Claims(store);
    this.#clock = clockOf(store);
  }

  /** Rejects, with nothing run, if the key cannot be claimed. `record` is written with the claim, if that is won. */
  async once(keyed: KeyedCall, quota: Quota, record: AuditRecord, run: () => Promise<Outcome>): Promise<Outcome> {
    const { call, served, key } = keyed;
    const [fingerprint = '', ...aliases] = keyed.fingerprints;
    if (call.alias) aliases.push(digest(call.alias));
    if (this.isPersonal) aliases.push(subjectOf(call.caller));
    if (call.background) aliases.push(TASK + call.background.id);
    const tool = served.definition;
    await this.#clock.ready();
    const claim: Claim = {
      id: this.#idOf(call.caller, key),
      fingerprint,
      aliases: aliases.join(' ') || null,
      owner: randomUUID().slice(-12),
      outcome: null,
      // Once a task is stored, it is its lease that tells whether it still runs.
      deadline: this.#clock.now() + (call.background ? Math.min(tool.timeoutMs, DEFAULT_TIMEOUT_MS) : tool.timeoutMs),
      expires_at: this.#clock.latest() + DAY_MS + (call.background ? tool.timeoutMs : 0),
    };
    const holder = await this.#claims.take(claim, record);
    if (holder.owner !== claim.owner) {
      call.record = undefined;
      const answer = await this.#answerFrom(holder, keyed);
      return (answer === REUSED && (await this.#elsewhere(keyed))) || answer;
    }
    const repeated = call.otherKeys && (await this.#giveWay(claim, keyed));
    if (repeated) return repeated;

    const correction = call.background ? undefined : this.#correctDeadline(claim, tool);
    const outcome = await run();
    clearTimeout(correction);
    // The caller is told the truth even if it cannot be stored just now. Until it is, other replicas answer a 409.
    await this.#end(claim, keyed, outcome, quota).catch((error) =>
      this.log.error('The outcome of a keyed call could not be stored yet', { request_id: call.requestId, error }),
    );
    return outcome;
  }

  /** What an earlier call makes the answer, if there was one. Nothing is claimed. */
  async earlier(keyed: KeyedCall): Promise<Outcome | undefined> {
    return (await this.#elsewhere(keyed)) ?? this.#under(keyed, keyed);
  }

  /** As `earlier`, but only if that was this very call. */
  async repeated(keyed: KeyedCall): Promise<Outcome | undefined> {
    const outcome = await this.earlier(keyed);
    return outcome === REUSED ? undefined : outcome;
  }

  /**
   * Two forms of one call claim different keys. Each looks for the other once it holds its own, so at least one of them
   * sees that, and gives its claim up.
   */
  async #giveWay(claim: Claim, keyed: KeyedCall): Promise<Outcome | undefined> {
    // A release that fails is made up for once the store is back.
    const release = () => this.#claims.release(claim).catch(() => {});
    const outcome = await this.#elsewhere(keyed).catch((error) => {
      void release();
      throw error;
    });
    if (outcome) await release();
    return outcome;
  }

  /** The answer, if this very call holds one of its other keys. */
  async #elsewhere(keyed: KeyedCall): Promise<Outcome | undefined> {
    for (const other of keyed.call.otherKeys ?? []) {
      const outcome = await this.#under(other, keyed);
      if (outcome && outcome !== REUSED) return outcome;
    }
    return undefined;
  }

  async #under({ key, alias }: OtherKey, keyed: KeyedCall): Promise<Outcome | undefined> {
    const holder = await this.#claims.find(this.#idOf(keyed.call.caller, key));
    if (alias && !holder?.aliases?.includes(digest(alias))) return undefined;
    return holder && this.#answerFrom(holder, keyed);
  }

  #end(claim: Claim, { call, served }: KeyedCall, outcome: Outcome, quota: Quota): Promise<void> {
    const fate = keyActionOf(outcome);
    if (fate === 'release') return this.#claims.release(claim);
    if (call.background) {
      quota.kept.add(ROW_BYTES + 2 * claim.id.length, DAY_MS);
      return this.#claims.settle({ ...claim, expires_at: this.#clock.latest() + DAY_MS }, NO_OUTCOME);
    }
    const whole = fate === 'block' ? NO_OUTCOME : writeOutcome(outcome);
    const bytes = Buffer.byteLength(whole);
    quota.noteResult(served.definition, bytes);
    const hasRoom = quota.hasRoomFor(bytes);
    quota.kept.add(ROW_BYTES + 2 * claim.id.length + (hasRoom ? bytes : 0), DAY_MS);
    const kept = hasRoom ? whole : writeOutcome(withoutResult(outcome, 'The first call with this idempotency key'));
    return this.#claims.settle(claim, kept);
  }

  async #answerFrom(holder: Claim, { call, served, fingerprints }: KeyedCall): Promise<Outcome> {
    if (!fingerprints.some((it) => it === holder.fingerprint || holder.aliases?.includes(it))) return REUSED;
    if (holder.aliases?.includes(SUBJECT) && !holder.aliases.includes(subjectOf(call.caller))) return REUSED;
    const taskId = holder.aliases?.split(TASK)[1];
    // A build that no longer has a task tool has no code to read tasks.
    const repeated = taskId && served.definition.task && (await (await this.tasks()).repeat(call, served, taskId));
    if (repeated) return repeated === 'working' ? IN_PROGRESS : repeated;
    if (holder.outcome === null) {
      // Past its deadline, a claim has lost its process. One that is far beyond the timeout is a wrong clock's.
      const left = holder.deadline - this.#clock.now();
      return left > 0 && left < 2 * (served.definition.timeoutMs + TOLERANCE_MS) ? IN_PROGRESS : UNKNOWN;
    }
    const outcome = readOutcome(holder.outcome, served);
    if (outcome) call.isReplay = true;
    return outcome ?? UNKNOWN;
  }

  #idOf(caller: Caller, key: string): string {
    const prefix = this.#prefixes.get(caller) ?? digest(JSON.stringify([caller.org, caller.credentialId]));
    this.#prefixes.set(caller, prefix);
    // Unhashed, keys that rise with time (UUIDv7, counters) share pages of the index, and a commit writes few.
    return prefix + JSON.stringify(key);
  }

  /**
   * The timeout starts only once the key is claimed, so after a slow claim a retry would be told that a running call
   * was lost. Most calls end before it matters, and spare a store that is already slow the further write.
   */
  #correctDeadline(claim: Claim, tool: Tool): NodeJS.Timeout | undefined {
    const now = this.#clock.now();
    const deadline = now + tool.timeoutMs;
    if (deadline - claim.deadline <= SLOW_CLAIM_MS) return undefined;
    const postpone = () =>
      this.#claims
        .postpone(claim, deadline)
        .catch((error) => this.log.warn("A keyed call's deadline could not be stored", { error }));
    return setTimeout(postpone, Math.min(1000, Math.max(1, (claim.deadline - now) / 2)));
  }
}

const subjectOf = ({ subject }: Caller): string => SUBJECT + digest(subject);
