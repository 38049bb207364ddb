import { Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import { actsAsCaller } from '../catalog/api.js';
import { IDEMPOTENCY_ARGUMENT } from '../catalog/model.js';
import { CANCELLED, type Call, type Outcome, readAs } from './call.js';
import { Idempotency } from './idempotency.js';
import { asSent, fingerprintsOf, type KeyedCall } from './keyed-call.js';
import type { Observer } from './observe/observer.js';
import type { RuntimeParts } from './parts.js';
import { isPosition } from './results/pick.js';
import { leaseOf } from './scheduling.js';
import type { ServedTool } from './served-tool.js';
import type { Tasks } from './tasks/index.js';

type Run = (call: Call, served: ServedTool, input: JsonObject, key?: string) => Promise<Outcome>;
type Confirm = (call: Call, served: ServedTool, input: JsonObject, key?: string) => Promise<Failure | undefined>;

const KEY_REQUIRED = new Failure(
  'idempotency_key_required',
  `This tool needs ${IDEMPOTENCY_ARGUMENT} (or an Idempotency-Key header): a unique string that a retry repeats.`,
);
const NOTHING_TO_CONTINUE = new Failure(
  'unprocessable',
  `offset, or a position in pick, only continues the result of a write that was made with this ${IDEMPOTENCY_ARGUMENT}. Nothing ran.`,
);

/** What comes between the gate and a tool that is not `read`: its key, the quota, its confirmation and its record. */
export class Writes {
  readonly #idempotency: Idempotency;
  readonly #observer: Observer;

  constructor(
    { catalog, store, log, observer }: Pick<RuntimeParts, 'catalog' | 'store' | 'log' | 'observer'>,
    private readonly confirm: Confirm,
    private readonly run: Run,
    tasks: () => Promise<Tasks>,
  ) {
    this.#idempotency = new Idempotency(store, log, Object.values(catalog.apis ?? {}).some(actsAsCaller), tasks);
    this.#observer = observer;
  }

  /** `audited` is what the audit keeps of the arguments. It rejects, with nothing run, if the store is down. */
  async make(call: Call, served: ServedTool, audited: string | null): Promise<Outcome> {
    const sent = asSent(call);
    // Each of these three steps takes long over large arguments.
    await leaseOf(call)?.pause();
    const read = await served.read(call.arguments, readAs(call));
    await leaseOf(call)?.pause();
    const valid = read instanceof Failure ? undefined : read;
    const key = sent.key ?? valid?.idempotencyKey;
    const keyed =
      key === undefined
        ? undefined
        : { call, served, key, fingerprints: fingerprintsOf(call, served.definition, sent.json, valid) };
    if (read instanceof Failure) {
      // The arguments may have been valid when they were first sent, and the caller must not think that nothing was done.
      return (keyed?.fingerprints.length && (await this.#idempotency.repeated(keyed))) || read;
    }
    if (call.offset || call.pick?.some(isPosition))
      return (keyed && (await this.#idempotency.earlier(keyed))) || NOTHING_TO_CONTINUE;
    if (keyed) return this.#keyed(keyed, read.input, audited);
    return served.definition.idempotency === 'required'
      ? KEY_REQUIRED
      : this.#unkeyed(call, served, read.input, audited);
  }

  /**
   * Runs a proposal with the very arguments that were approved. Its own record lets it start only once, so its key is
   * not claimed, which would keep the whole result in the clear. The key is only passed on to the tool's service.
   */
  async makeApproved(call: Call, served: ServedTool, audited: string | null): Promise<Outcome> {
    const refusal = await this.#observer.quotas.of(call.caller.org).refuseRecord();
    if (refusal) return refusal;
    await this.#observer.trail.start(this.#observer.starting(call, audited));
    return this.run(call, served, { ...(call.arguments as JsonObject), ...call.bound }, call.idempotencyKey as string);
  }

  async #unkeyed(call: Call, served: ServedTool, input: JsonObject, audited: string | null): Promise<Outcome> {
    const tool = served.definition;
    const quota = this.#observer.quotas.of(call.caller.org);
    const refusal = (await quota.refuseRecord()) ?? (tool.confirm && (await this.confirm(call, served, input)));
    if (refusal) return refusal;
    await this.#observer.trail.start(this.#observer.starting(call, audited));
    if (call.isCancelled) return CANCELLED;
    const outcome = await this.run(call, served, input);
    if (!(outcome instanceof Failure)) quota.noteResult(tool, outcome.json.length);
    return outcome;
  }

  async #keyed(keyed: KeyedCall, input: JsonObject, audited: string | null): Promise<Outcome> {
    const { call, served, key } = keyed;
    const tool = served.definition;
    const began = performance.now();
    const quota = this.#observer.quotas.of(call.caller.org);
    // A retry is answered first, so that nobody confirms a call that has been made, and no quota holds it back.
    const earlier = (tool.confirm || quota.isTaken) && (await this.#idempotency.earlier(keyed));
    if (earlier) return earlier;
    const free = (await quota.refuseRecord()) ?? (await quota.reserve(tool));
    if (free instanceof Failure) return (await this.#idempotency.earlier(keyed)) ?? free;
    try {
      const refusal = tool.confirm && (await this.confirm(call, served, input, key));
      if (refusal) return refusal;
      return await this.#idempotency.once(keyed, quota, this.#observer.starting(call, audited), async () => {
        const outcome = await this.run(call, served, input, key);
        this.#observer.ended(call, outcome, performance.now() - began);
        return outcome;
      });
    } finally {
      free();
    }
  }
}
