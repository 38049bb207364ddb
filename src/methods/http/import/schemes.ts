import { isSettableHeader } from '../../../base/headers.js';
import { type JsonObject, valueAt } from '../../../base/json.js';
import { entriesIn, text } from './values.js';

/** As `toolc.yaml` takes them. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const QUERY_NAME = /^[\w!#$%&'*+.^`|~[\]-]+$/;
const SIGNED = /sigv4|hmac|signature/i;

/** The endpoints of OAuth's authorization code flow, as they are written. */
export interface CodeFlow {
  authorizationUrl: string;
  tokenUrl: string;
}

/** A security scheme, by what toolc does with it. */
export type Scheme = { id: string; isDeprecated?: boolean; codeFlow?: CodeFlow } & (
  | { kind: 'oauth2'; tokenUrl: string }
  | { kind: 'bearer' /** Whether a person must sign in to get the token. */; needsPerson?: boolean }
  | { kind: 'basic' }
  | { kind: 'key'; in: 'header' | 'query' | 'cookie'; name: string }
  | { kind: 'unusable' /** What it asks for. */; demand: string }
);

export function readScheme(id: string, written: JsonObject): Scheme {
  const common = { id, isDeprecated: written.deprecated === true, codeFlow: codeFlowOf(written) };
  const unusable = (demand: string): Scheme => ({ ...common, kind: 'unusable', demand });
  const type = text(written.type === 'http' ? written.scheme : written.type)?.toLowerCase();
  const name = text(written.name) ?? '';
  const tokenUrl = text(
    written.flow === 'application' ? written.tokenUrl : valueAt(written, ['flows', 'clientCredentials', 'tokenUrl']),
  );
  if (tokenUrl) return { ...common, kind: 'oauth2', tokenUrl };
  if (type === 'basic') return { ...common, kind: 'basic' };
  if (type === 'bearer') return { ...common, kind: 'bearer' };
  if (type === 'oauth2' || type === 'openidconnect') return { ...common, kind: 'bearer', needsPerson: true };
  if (type === undefined) return unusable('it is not declared');
  if (type === 'mutualtls') return unusable('a client certificate');

  const hints = entriesIn(written).filter(([key]) => /^x-.*auth-?type$/i.test(key));
  if (SIGNED.test([type, id, name, ...hints.map(([, it]) => it)].join(' ')))
    return unusable('a signature on each request');
  if (type !== 'apikey') return unusable(`${type} authentication`);
  const place = written.in;
  if (place !== 'header' && place !== 'query' && place !== 'cookie') return unusable('a key with no place');
  const isSettable = place !== 'header' || isSettableHeader(name.toLowerCase());
  return isSettable && (place === 'query' ? QUERY_NAME : HEADER_NAME).test(name)
    ? { ...common, kind: 'key', in: place, name }
    : unusable('a key under a name that cannot be sent');
}

function codeFlowOf(written: JsonObject): CodeFlow | undefined {
  const flow = written.flow === 'accessCode' ? written : valueAt(written, ['flows', 'authorizationCode']);
  const [authorizationUrl, tokenUrl] = ['authorizationUrl', 'tokenUrl'].map((key) => text(valueAt(flow, [key])));
  return authorizationUrl && tokenUrl ? { authorizationUrl, tokenUrl } : undefined;
}

/** The place in a request that a scheme fills. Two schemes cannot share one. */
export function slotOf(scheme: Scheme): string {
  if (scheme.kind === 'unusable') return scheme.id;
  return scheme.kind === 'key' ? `${scheme.in} ${scheme.name.toLowerCase()}` : 'header authorization';
}
