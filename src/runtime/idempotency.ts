import { randomUUID } from 'node:crypto';
import { Failure, type FailureCode, type FailureDetails } from '../base/failures.js';
import { shorten } from '../base/words.js';
import type { Tool } from '../catalog/model.js';
import type { AuditRecord } from '../store/audit.js';
import { type Claim, Claims } from '../store/claims.js';
import { type Clock, clockOf, TOLERANCE_MS } from '../store/clock.js';
import type { Store } from '../store/store.js';
import type { OtherKey, Outcome } from './call.js';
import type { Caller } from './caller.js';
import { digest, type KeyedCall } from './keyed-call.js';
import type { Log } from './log.js';
import { DAY_MS, type Quota, ROW_BYTES } from './quota.js';
import type { Success } from './served-tool.js';
import { fateOfKey, withVerdict } from './verdict.js';

/** A claim that took longer than this has its deadline put right. */
const SLOW_CLAIM_MS = 100;

/** Starts the alias that says for whom a key was claimed. No hash has a colon. */
const SUBJECT = 'for:';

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

/** What is kept of an outcome. With no part, it is not known whether the call took effect. */
interface Stored {
  success?: Omit<Success, 'tool'>;
  refusal?: string;
  failure?: { code: FailureCode; message: string; details: FailureDetails };
}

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
    const tool = served.definition;
    await this.#clock.ready();
    const claim: Claim = {
      id: this.#idOf(call.caller, key),
      fingerprint,
      aliases: aliases.join(' ') || null,
      owner: randomUUID().slice(-12),
      outcome: null,
      deadline: this.#clock.now() + tool.timeoutMs,
      expires_at: this.#clock.latest() + DAY_MS,
    };
    const holder = await this.#claims.take(claim, record);
    if (holder.owner !== claim.owner) {
      call.record = undefined;
      const answer = this.#answerFrom(holder, keyed);
      return (answer === REUSED && (await this.#elsewhere(keyed))) || answer;
    }
    const repeated = call.otherKeys && (await this.#giveWay(claim, keyed));
    if (repeated) return repeated;

    const correction = this.#correctDeadline(claim, tool);
    const outcome = await run();
    clearTimeout(correction);
    // The caller is told the truth even if it cannot be stored just now. Until it is, other replicas answer a 409.
    await this.#end(claim, tool, outcome, quota).catch((error) =>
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

  #end(claim: Claim, tool: Tool, outcome: Outcome, quota: Quota): Promise<void> {
    const fate = fateOfKey(outcome);
    if (fate === 'release') return this.#claims.release(claim);
    const whole = JSON.stringify(fate === 'block' ? {} : storedOf(outcome));
    const bytes = Buffer.byteLength(whole);
    quota.noteResult(tool, bytes);
    const hasRoom = quota.hasRoomFor(bytes);
    quota.kept.add(ROW_BYTES + 2 * claim.id.length + (hasRoom ? bytes : 0), DAY_MS);
    return this.#claims.settle(claim, hasRoom ? whole : JSON.stringify(storedOf(withoutResult(outcome))));
  }

  #answerFrom(holder: Claim, { call, served, fingerprints }: KeyedCall): Outcome {
    if (!fingerprints.some((it) => it === holder.fingerprint || holder.aliases?.includes(it))) return REUSED;
    if (holder.aliases?.includes(SUBJECT) && !holder.aliases.includes(subjectOf(call.caller))) return REUSED;
    if (holder.outcome === null) {
      // Past its deadline, a claim has lost its process. One that is far beyond the timeout is a wrong clock's.
      const left = holder.deadline - this.#clock.now();
      return left > 0 && left < 2 * (served.definition.timeoutMs + TOLERANCE_MS) ? IN_PROGRESS : UNKNOWN;
    }
    const { success, refusal, failure }: Stored = JSON.parse(holder.outcome);
    if (!success && !failure && refusal === undefined) return UNKNOWN;
    call.isReplay = true;
    if (success) return served.replay(success);
    return failure
      ? new Failure(failure.code, failure.message, failure.details)
      : new Failure('unprocessable', refusal as string);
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

function storedOf(outcome: Outcome): Stored {
  if (!(outcome instanceof Failure)) return { success: { json: outcome.json, blocks: outcome.blocks } };
  const { code, message, details } = outcome;
  return code === 'unprocessable' ? { refusal: message } : { failure: { code, message, details } };
}

function withoutResult(outcome: Outcome): Failure {
  if (outcome instanceof Failure)
    return new Failure(outcome.code, shorten(outcome.message, ROW_BYTES), outcome.details);
  const message =
    'The first call with this idempotency key gave a result that was too large for the rest of the quota.';
  return withVerdict(new Failure('internal_error', message), 'done');
}
