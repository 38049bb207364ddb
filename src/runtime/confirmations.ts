import { hash } from 'node:crypto';
import { Failure } from '../catalog/failures.js';
import { canonicalJson, type JsonObject } from '../catalog/json.js';
import type { Tool } from '../catalog/model.js';
import type { Store } from '../store/store.js';
import { Tickets } from '../store/tickets.js';
import type { Call } from './call.js';

const TO_APPROVE_MS = 30 * 60_000;
const TO_RUN_MS = 10 * 60_000;
/** More than a person could read, and each waiting call is stored. */
const LONGEST_ARGUMENTS = 256 * 1024;

/** A call that waits for a person. */
export interface Awaited {
  org: string;
  subject: string;
  credentialId: string;
  tool: string;
  input: JsonObject;
  askedAt: number;
}

/** An approval is for one credential's call of one tool with exactly these arguments, and lets it run once. */
export class Confirmations extends Tickets<Awaited> {
  constructor(store: Store) {
    super(store, 'Confirmation');
  }

  /** Uses up the call's approval, or else says where to get one. */
  async spend({ caller, via }: Call, tool: Tool, input: JsonObject): Promise<Failure | undefined> {
    const { org, subject, credentialId } = caller;
    const call = canonicalJson([org, credentialId, tool.name, input]);
    if (call.length > LONGEST_ARGUMENTS)
      return new Failure(
        'payload_too_large',
        'A person must confirm this call, so its arguments must be under 256 KB.',
      );
    const id = hash('sha256', call, 'base64url');
    if (await this.takeMarked(id)) return undefined;

    const askedAt = Date.now();
    if (!(await this.find(id)))
      await this.put(id, { org, subject, credentialId, tool: tool.name, input, askedAt }, askedAt + TO_APPROVE_MS);
    const confirmUrl = `${via?.site ?? ''}/v1/confirm/${id}`;
    const where = via?.site ? confirmUrl : `${confirmUrl} on this server's web address`;
    const message = `A person must confirm this call. Ask them to open ${where} and approve it, then repeat the same call.`;
    return new Failure('reauth_required', message, { confirmUrl });
  }

  approve(id: string): Promise<boolean> {
    return this.mark(id, Date.now() + TO_RUN_MS);
  }
}
