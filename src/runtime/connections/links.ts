import type { ConnectionAuth } from '../../catalog/config.js';
import { digest } from '../../store/expiring-records.js';

export const CONNECT_PATH = '/v1/connect';

/** A person, as a caller and a page both know them. */
export interface Holder {
  org: string;
  subject: string;
}

/** Stands for the person whose connection it is, or for their organization. */
export function holderOf({ per }: ConnectionAuth, { org, subject }: Holder): string {
  return digest(JSON.stringify(per === 'organization' ? [org] : [org, subject]));
}

/** The path of the page at which `holder` connects. It is no secret: it grants nothing, and nobody else can use it. */
export function connectLink(api: string, auth: ConnectionAuth, holder: Holder): string {
  return `${CONNECT_PATH}/${api}/${holderOf(auth, holder)}`;
}
