import pg from 'pg';
import { SetupError } from '../base/setup-error.js';
import { listOf } from '../base/words.js';

/** What libpq tries for each `sslmode`, in order. */
const SSL_MODES = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
]);

/** The URLs to try in turn, so that `pg` connects wherever `psql` would. `source` is what a message calls the URL. */
export function connectionUrls(url: string, source = 'TOOLC_DATABASE_URL'): string[] {
  const query = new URLSearchParams(/\?(.*)/s.exec(url)?.[1]);
  // pg's own ways to ask for TLS, which libpq does not have.
  if (query.has('ssl') && !query.has('sslmode')) return [checked(url, source)];
  const rootCertificate = query.get('sslrootcert') ?? process.env.PGSSLROOTCERT ?? '';
  const isSystemRoot = rootCertificate === 'system';
  const mode = query.get('sslmode') || process.env.PGSSLMODE || (isSystemRoot ? 'verify-full' : 'prefer');
  const attempts = mode === 'no-verify' ? ['require'] : SSL_MODES.get(mode);
  if (!attempts) throw new SetupError(`The sslmode of ${source} must be ${listOf([...SSL_MODES.keys()], 'or')}.`);
  const sslrootcert = isSystemRoot || mode === 'no-verify' ? '' : rootCertificate;
  return attempts.map((attempt) => {
    // Anyone can get a certificate from a public authority, so with those the name is checked too.
    const sslmode = attempt === 'verify-ca' && sslrootcert === '' ? 'verify-full' : attempt;
    const added = new URLSearchParams({ uselibpqcompat: 'true', sslmode, sslrootcert });
    return checked(`${url}${url.includes('?') ? '&' : '?'}${added}`, source);
  });
}

/** No message repeats any of the URL, which holds a password. */
function checked(url: string, source: string): string {
  const advice = 'In its user and password, write / ? # @ and % as %2F %3F %23 %40 and %25.';
  const malformed = new SetupError(`${source} is not a valid URL. ${advice}`);
  // An @ beyond the host means that part of the password would be taken for a host or a database, and be logged.
  if (/^\w+:\/\/[^/?#]*[/?#][^=]*@/.test(url) || url.includes('#')) throw malformed;
  try {
    new pg.Client(url);
  } catch (error) {
    throw error instanceof TypeError || error instanceof URIError ? malformed : error;
  }
  return url;
}
