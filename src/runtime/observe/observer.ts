import { randomUUID } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import { findExcess } from '../../base/json-text.js';
import { DAY_MS } from '../../base/time.js';
import { shorten } from '../../base/words.js';
import type { Settings, Tool } from '../../catalog/model.js';
import type { AuditRecord } from '../../store/audit.js';
import { type Clock, clockOf } from '../../store/clock.js';
import type { Store } from '../../store/store.js';
import type { Call, Outcome } from '../call.js';
import type { Caller } from '../caller.js';
import { explain, gate } from '../gate.js';
import type { Log } from '../log.js';
import { Quotas, ROW_BYTES } from '../quota.js';
import { AuditTrail } from './audit-trail.js';
import { Metrics } from './metrics.js';
import { auditableMessage } from './reason.js';
import { redactedJson } from './redact.js';

const MAX_ARGUMENTS_LENGTH = 10_000;
const MAX_REASON_LENGTH = 300;

/** A request, as far as it was known when it was refused. */
export interface RequestSummary {
  requestId: string;
  route: string;
  caller?: Pick<Caller, 'org' | 'subject'> & Partial<Caller>;
  tool?: string;
  approval?: Call['approval'];
}

/** Records every call and refusal in the metrics and, unless it is a routine read, in the audit. */
export class Observer {
  inFlight = 0;
  readonly metrics = new Metrics(() => this.inFlight);
  readonly trail: AuditTrail;
  readonly quotas: Quotas;
  readonly #clock: Clock;

  constructor(
    private readonly settings: Settings['audit'],
    store: Store,
    log: Log,
    /** Without it, a successful read is audited only if a person made it in the console, or approved it. */
    private readonly isDev = false,
  ) {
    this.quotas = new Quotas(store);
    this.#clock = clockOf(store);
    this.trail = new AuditTrail(store, log, (record) => this.#count(record));
  }

  /** What the audit is to keep of a call's arguments. It is taken first, as defaults and the handler change them. */
  argumentsOf(call: Call): string | null {
    if (!this.settings.arguments || call.arguments instanceof Failure || findExcess(call.arguments)) return null;
    if (this.quotas.of(call.caller.org).isAuditTight) return null;
    return shorten(redactedJson(call.arguments), MAX_ARGUMENTS_LENGTH);
  }

  /** The record that a write must have in the store before it starts. It stays `unknown` if the process is lost. */
  starting(call: Call, sent: string | null): AuditRecord {
    call.record = this.#recordOf(summaryOf(call), 'unknown', 0, sent);
    call.record.id = randomUUID().slice(-12);
    return call.record;
  }

  /** Completes a write's record. Called as soon as the tool ends, it shares a commit with the outcome of its key. */
  ended(call: Call, outcome: Outcome, ms: number): void {
    const { record } = call;
    if (record?.outcome !== 'unknown') return;
    record.outcome = wordOf(call, outcome);
    record.duration_ms = Math.round(ms);
    record.reason = this.#reasonOf(outcome);
    this.trail.add(record);
  }

  /** `label` is what metrics call the tool. */
  called(call: Call, tool: Tool | undefined, label: string, outcome: Outcome, ms: number, sent: string | null): void {
    const word = wordOf(call, outcome);
    this.metrics.countCall(label, word, ms);
    if (word === 'ok' && tool?.class === 'read' && !this.isDev && call.surface !== 'console' && !call.approval) return;
    if (call.record) this.ended(call, outcome, ms);
    else if (this.quotas.of(call.caller.org).isAuditTight && !call.approval)
      this.trail.addUnlimited(this.#recordOf(summaryOf(call), word, ms, null));
    else {
      // The outcome may be a copy of the gate's refusal, without what the gate kept from the caller.
      const refusal = outcome instanceof Failure ? gate(call.caller, tool, call.surface) : undefined;
      const reason = refusal?.code === word ? storable(explain(refusal), MAX_REASON_LENGTH) : this.#reasonOf(outcome);
      this.trail.add({ ...this.#recordOf(summaryOf(call), word, ms, sent), reason });
    }
  }

  /** For a request that changed what the server holds. */
  changed(request: RequestSummary, ms: number): void {
    this.trail.add(this.#recordOf(request, 'ok', ms, null));
  }

  /** For a request that did not reach a tool. */
  refused(request: RequestSummary, failure: Failure, ms = 0): void {
    const { code, details } = failure;
    this.metrics.countRefusal(code);
    const record = this.#recordOf({ ...request, caller: request.caller ?? details.holder }, code, ms, null);
    record.reason = this.#reasonOf(failure);
    if (request.caller && code !== 'rate_limit_exceeded' && !this.quotas.of(request.caller.org).isAuditTight)
      this.trail.add(record);
    else this.trail.addUnlimited(record);
  }

  #reasonOf(outcome: Outcome): string | null {
    if (!(outcome instanceof Failure)) return null;
    return storable(this.isDev ? outcome.message : auditableMessage(outcome), MAX_REASON_LENGTH);
  }

  /** The second half of the quota is for writes alone, or a caller who can make none could stop everyone's. */
  #count({ id, org, outcome, reason, arguments: sent }: AuditRecord): void {
    // Whoever holds a revoked key must not be able to use up its organization's quota.
    if (org === null || outcome === 'unauthorized') return;
    const quota = this.quotas.of(org);
    if (id || !quota.isAuditTight) quota.audit.add(ROW_BYTES + bytesOf(sent) + bytesOf(reason), DAY_MS);
  }

  #recordOf(
    { requestId, route, caller, tool, approval }: RequestSummary,
    outcome: string,
    ms: number,
    sent: string | null,
  ): AuditRecord {
    return {
      id: null,
      // A record that was dated too early would be cleared before its time.
      at: this.#clock.latest(),
      request_id: requestId,
      org: storable(caller?.org),
      subject: storable(caller?.subject),
      credential_id: storable(caller?.credentialId),
      route,
      tool: storable(tool),
      outcome,
      duration_ms: Math.round(ms),
      count: 1,
      arguments: sent,
      reason: null,
      asked_by: storable(approval?.askedBy),
      approved_by: storable(approval?.approvedBy),
    };
  }
}

const bytesOf = (text?: string | null) => (text ? Buffer.byteLength(text) : 0);

function wordOf({ isReplay }: Call, outcome: Outcome): string {
  return isReplay ? 'replayed' : outcome instanceof Failure ? outcome.code : 'ok';
}

function summaryOf({ requestId, surface, caller, name, approval }: Call): RequestSummary {
  return { requestId, route: surface, caller, tool: name, approval };
}

/** PostgreSQL refuses a NUL, and would refuse every record that shares the statement. */
function storable(text: string | undefined, most = 200): string | null {
  return text === undefined ? null : shorten(text, most).replaceAll('\0', '\uFFFD');
}
