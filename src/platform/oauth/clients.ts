import { type ClientMetadata, errors, type Provider } from 'oidc-provider';

const MAX_REDIRECT_URIS = 20;
const MAX_REDIRECT_BYTES = 4096;
const MAX_NAME_LENGTH = 100;
/** Beside those that the provider refuses: what a browser handles itself, or hands to something that is not the client. */
const NOT_PRIVATE =
  /^(ftps?|wss?|filesystem|view-source|jar|intent|content|mailto|tel|sms|chrome|chrome-\w+|edge|res|resource|ms-[\w-]+):$/;
const KEPT = ['client_id', 'client_id_issued_at', 'client_name', 'redirect_uris'];

/** Every client is public. As a native one, it may redirect to HTTPS, to loopback at any port, or to its own scheme. */
export const EVERY_CLIENT = {
  application_type: 'native',
  token_endpoint_auth_method: 'none',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  id_token_signed_response_alg: 'ES256',
} as const satisfies Partial<ClientMetadata>;

/** Cuts what a client says of itself, in a registration or a metadata document, to what is used. No URL in it is ever fetched. */
export function admitClient(metadata: ClientMetadata, isRegistering: boolean): void {
  for (const key of Object.keys(metadata)) if (!KEPT.includes(key)) delete metadata[key];
  Object.assign(metadata, structuredClone(EVERY_CLIENT));
  const name: unknown = metadata.client_name;
  metadata.client_name = (typeof name === 'string' && name.trim().slice(0, MAX_NAME_LENGTH)) || undefined;
  const uris: unknown[] = Array.isArray(metadata.redirect_uris) ? metadata.redirect_uris : [];
  const isRefused = (uri: unknown) => {
    const url = typeof uri === 'string' ? URL.parse(uri) : null;
    return url && (NOT_PRIVATE.test(url.protocol) || url.username || url.password || url.href.length > 2000);
  };
  if (uris.length > MAX_REDIRECT_URIS || uris.some(isRefused))
    throw new errors.InvalidClientMetadata(
      `redirect_uris must be at most ${MAX_REDIRECT_URIS} addresses: HTTPS, loopback or a private-use scheme, without a password`,
    );
  if (isRegistering && Buffer.byteLength(JSON.stringify(uris)) > MAX_REDIRECT_BYTES)
    throw new errors.InvalidClientMetadata(`redirect_uris must come to at most ${MAX_REDIRECT_BYTES} bytes`);
}

interface ClientSchema {
  redirect_uris: string[];
  redirectUris(uris?: string[], label?: string): void;
}

/**
 * The provider holds that a native client's HTTPS address is never on loopback, where a web application is developed.
 * So each HTTPS address is checked as a web client's would be.
 */
export function allowSecureLoopback({ Client }: Provider): void {
  const { prototype } = (Client as unknown as { Schema: { prototype: ClientSchema } }).Schema;
  const { redirectUris } = prototype;
  prototype.redirectUris = function (this: ClientSchema, uris = this.redirect_uris, label) {
    const asWeb = Object.create(this, { application_type: { value: 'web' } });
    for (const uri of uris) redirectUris.call(URL.parse(uri)?.protocol === 'https:' ? asWeb : this, [uri], label);
  };
}

/** `http://127.0.0.1:8080` and `http://127.0.0.1:8080/` are one address, and clients register one and send the other. */
export function ignoreRootSlash({ Client: { prototype } }: Provider): void {
  const { redirectUriAllowed } = prototype;
  prototype.redirectUriAllowed = function (uri) {
    const [, root] = /^(https?:\/\/[^/?#\\]+)\/?$/.exec(uri) ?? [];
    return (root ? [root, `${root}/`] : [uri]).some((it) => redirectUriAllowed.call(this, it));
  };
}
