import { hash, randomUUID } from 'node:crypto';
import { Failure } from '../catalog/failures.js';
import { canonicalJson, type JsonObject } from '../catalog/json.js';
import type { Tool } from '../catalog/model.js';
import { type Claim, Claims } from '../store/claims.js';
import type { Store } from '../store/store.js';
import type { Call, Outcome } from './call.js';
import type { Caller } from './caller.js';
import type { Log } from './log.js';
import type { Success } from './served-tool.js';

const REMEMBER_MS = 24 * 3_600_000;
/** A claim that took longer than this has its deadline put right. */
const SLOW_CLAIM_MS = 100;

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
);

/** What is kept of an outcome. With neither part, it is not known whether the call took effect. */
interface Stored {
  success?: Omit<Success, 'tool'>;
  refusal?: string;
}

/** A hash that is kept in place of what it was made from. 132 bits are plenty, and keep the table small. */
const digest = (text: string): string => hash('sha256', text, 'base64url').slice(0, 22);

const fingerprintOf = (tool: Tool, input: JsonObject): string => digest(tool.name + canonicalJson(input));

/** Runs a call at most once for its key, across retries, processes and crashes. */
export class Idempotency {
  readonly #claims: Claims;
  readonly #prefixes = new WeakMap<Caller, string>();

  constructor(
    store: Store,
    private readonly log: Log,
  ) {
    this.#claims = new Claims(store);
  }

  /** Rejects, with nothing run, if the key cannot be claimed. */
  async once(call: Call, tool: Tool, input: JsonObject, key: string, run: () => Promise<Outcome>): Promise<Outcome> {
    const now = Date.now();
    const claim: Claim = {
      id: this.#idOf(call.caller, key),
      fingerprint: fingerprintOf(tool, input),
      owner: randomUUID().slice(-12),
      outcome: null,
      deadline: now + tool.timeoutMs,
      expires_at: now + REMEMBER_MS,
    };
    const holder = await this.#claims.take(claim);
    if (holder.owner !== claim.owner) return answerFrom(holder, claim.fingerprint, call, tool);

    const correction = this.#correctDeadline(claim, tool);
    const outcome = await run();
    clearTimeout(correction);
    const didNotRun = outcome instanceof Failure && outcome.particulars.didNotRun;
    const recorded = didNotRun
      ? this.#claims.release(claim)
      : this.#claims.settle(claim, JSON.stringify(storedOf(outcome)));
    // The caller is told the truth even if it cannot be stored just now. Until it is, other replicas answer a 409.
    await recorded.catch((error) =>
      this.log.error('The outcome of a keyed call could not be stored yet', { request_id: call.requestId, error }),
    );
    return outcome;
  }

  /** What an earlier call with this key makes the answer, if there was one. Nothing is claimed. */
  async earlier(call: Call, tool: Tool, input: JsonObject, key: string): Promise<Outcome | undefined> {
    const holder = await this.#claims.find(this.#idOf(call.caller, key));
    return holder && answerFrom(holder, fingerprintOf(tool, input), call, tool);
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
    const now = Date.now();
    const deadline = now + tool.timeoutMs;
    if (deadline - claim.deadline <= SLOW_CLAIM_MS) return undefined;
    const postpone = () =>
      this.#claims
        .postpone(claim, deadline)
        .catch((error) => this.log.warn("A keyed call's deadline could not be stored", { error }));
    return setTimeout(postpone, Math.min(1000, Math.max(1, (claim.deadline - now) / 2)));
  }
}

function storedOf(outcome: Outcome): Stored {
  if (!(outcome instanceof Failure)) return { success: { json: outcome.json, blocks: outcome.blocks } };
  return outcome.code === 'unprocessable' ? { refusal: outcome.message } : {};
}

function answerFrom(holder: Claim, fingerprint: string, call: Call, tool: Tool): Outcome {
  if (holder.fingerprint !== fingerprint) return REUSED;
  // Past its deadline, a claim without an outcome has lost its process.
  if (holder.outcome === null) return holder.deadline > Date.now() ? IN_PROGRESS : UNKNOWN;
  const { success, refusal }: Stored = JSON.parse(holder.outcome);
  if (!success && refusal === undefined) return UNKNOWN;
  call.isReplay = true;
  return success ? { ...success, tool } : new Failure('unprocessable', refusal as string);
}
