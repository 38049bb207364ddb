import { hash } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { canonicalJson, type JsonObject } from '../base/json.js';
import type { Tool } from '../catalog/model.js';
import { clockOf } from '../store/clock.js';
import { type ExpiringRecord, ExpiringRecords } from '../store/expiring-records.js';
import type { Store } from '../store/store.js';
import type { Call } from './call.js';
import { type Quota, ROW_BYTES } from './quota.js';

/** A person approves a call at this path, with the call's id after it. */
export const CONFIRM_PATH = '/v1/confirm';

const TO_APPROVE_MS = 30 * 60_000;
const TO_RUN_MS = 10 * 60_000;
/** More than a person could read, and each waiting call is stored. */
const MAX_ARGUMENTS_LENGTH = 256 * 1024;

/** A call that waits for a person. */
export interface PendingCall {
  org: string;
  subject: string;
  credentialId: string;
  tool: string;
  input: JsonObject;
  askedAt: number;
}

/** In the store, arguments are sealed, unless the server has no secret. */
type Kept = Omit<PendingCall, 'input'> & { input?: JsonObject; sealed?: string };

/** An approval is for one credential's call of one tool with exactly these arguments, and lets it run once. */
export class Confirmations {
  readonly #records: ExpiringRecords<Kept>;

  constructor(private readonly store: Store) {
    this.#records = new ExpiringRecords(store, 'Confirmation');
  }

  async find(id: string): Promise<ExpiringRecord<PendingCall> | undefined> {
    const record = await this.#records.find(id);
    if (!record) return undefined;
    const { sealed, input, ...call } = record.content;
    const opened = sealed === undefined ? input : await this.store.secret.open(sealed, id);
    return { ...record, content: { ...call, input: opened as JsonObject } };
  }

  /** Uses up the call's approval, or else says where to get one. */
  async spend({ caller, via }: Call, tool: Tool, input: JsonObject, quota: Quota): Promise<Failure | undefined> {
    const { org, subject, credentialId } = caller;
    const call = canonicalJson([org, credentialId, tool.name, input]);
    if (call.length > MAX_ARGUMENTS_LENGTH)
      return new Failure(
        'payload_too_large',
        'A person must confirm this call, so its arguments must be under 256 KB.',
      );
    const id = hash('sha256', call, 'base64url');
    if (await this.#records.takeMarked(id)) return undefined;

    if (!(await this.#records.find(id))) {
      const sealed = await this.store.secret.sealIfPossible(input, id);
      const kept = {
        org,
        subject,
        credentialId,
        tool: tool.name,
        askedAt: clockOf(this.store).now(),
        ...(sealed === undefined ? { input } : { sealed }),
      };
      const refusal = await quota.refuseKeeping();
      if (refusal) return refusal;
      quota.kept.add(ROW_BYTES + Buffer.byteLength(JSON.stringify(kept)), TO_APPROVE_MS + TO_RUN_MS);
      await this.#records.put(id, kept, TO_APPROVE_MS);
    }
    const confirmUrl = `${via?.site ?? ''}${CONFIRM_PATH}/${id}`;
    const where = via?.site ? confirmUrl : `${confirmUrl} on this server's web address`;
    const message = `A person must confirm this call. Ask them to open ${where} and approve it, then repeat the same call.`;
    return new Failure('reauth_required', message, { confirmUrl });
  }

  approve(id: string): Promise<boolean> {
    return this.#records.mark(id, TO_RUN_MS);
  }

  delete(id: string): Promise<void> {
    return this.#records.delete(id);
  }
}
