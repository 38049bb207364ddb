import { mayNameCredential, namesCredential } from '../base/credential-names.js';
import { replaceTokens } from '../base/json-tokens.js';
import type { Setting } from '../catalog/config.js';
import { notSetUp } from './failures.js';

/** Anything shorter would be found in ordinary text. */
const MIN_SECRET_LENGTH = 6;
/** Tokens that were fetched are replaced as they expire, and only the latest can still do harm. */
const MAX_SECRETS = 200;

const SHORT_NUMBER = /^\d{1,10}$/;
/** What settings hold that are no secrets, and that results are full of. */
const ORDINARY = [
  // A date, as the version of an API.
  /^\d{4}-\d\d(-\d\d)?(T[\d:.]{5,12}Z?|[-.][a-z]{1,12})?$/,
  SHORT_NUMBER,
  /^v?\d{1,4}(\.\d{1,4}){1,3}$/,
  // A cloud's region, and a media type.
  /^[a-z]{2}-[a-z]{4,9}-\d$/,
  /^(application|text)\/(json|xml|plain)$/,
];

const LETTERS = /^(?=.{1,14}$)([A-Z]?[a-z]+|[A-Z]+)$/;
/** Consonants that are spoken together, as in "nightly" and "workspace". */
const CLUSTER = /s?[cgpt]h|sh|ck|ng|s[pt]|[bcfgpt]r|[bcfp]l/gi;

/** Random letters seldom have as few consonants in a row as a word has. */
function isOrdinary(value: string): boolean {
  if (LETTERS.test(value)) return !/[^aeiouy]{4}/i.test(value.replace(CLUSTER, 'c'));
  return ORDINARY.some((form) => form.test(value));
}

export function readSetting(setting: Setting): string {
  if (typeof setting === 'string') return setting;
  // A value that was read from a file often ends in a line break.
  const value = process.env[setting.env]?.trim();
  if (value) return value;
  throw notSetUp(`${setting.env} is not set`);
}

/** As it is, and as JSON, a URL and a form would hold it. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inUrl = encodeURIComponent(secret);
  const inForm = String(new URLSearchParams({ '': secret })).slice(1);
  return [secret, inJson, inJson.replaceAll('/', '\\/'), inUrl, inUrl.replaceAll("'", '%27'), inForm];
}

/** Encoders differ in what they escape, and in the case of its digits. `unescape` reads `%2b` and `%u002b` alike. */
function unescaped(text: string): string {
  if (!text.includes('%') && !text.includes('\\u')) return text;
  return unescape(text.replace(/\\{1,2}u(?=[\da-fA-F]{4})/g, '%u'));
}

/** The secrets that have been handed out, so that a service which repeats one does not pass it on to a caller. */
export class Secrets {
  #spellings: string[] = [];

  read(setting: Setting): string {
    return this.note(readSetting(setting));
  }

  /** The value of a header or a parameter. One from the environment is a secret, unless it and both its names are ordinary. */
  readNamed(name: string, setting: Setting): string {
    const value = readSetting(setting);
    if (typeof setting === 'string') return value;
    const isNamedSo = mayNameCredential(name) || mayNameCredential(setting.env);
    if (!isNamedSo && isOrdinary(value)) return value;
    // A service may repeat the token of "Bearer …" without its scheme.
    this.note(/^[a-z-]+ +(\S+)$/i.exec(value)?.[1] ?? '');
    return this.note(value);
  }

  /** Some services take their key as the user's name, with a password such as "X". A true name may be in results. */
  readLogin(login: { username: Setting; password: Setting }): { username: string; password: string } {
    const [username, password] = [readSetting(login.username), this.read(login.password)];
    const isNamedSo = typeof login.username !== 'string' && namesCredential(login.username.env);
    if (isNamedSo || (password.length < MIN_SECRET_LENGTH && /^[^@]{16,}$/.test(username))) this.note(username);
    return { username, password };
  }

  /** An address may hold a password, or a key in its query. */
  noteIn({ password, searchParams }: URL): void {
    this.note(unescaped(password));
    for (const [name, value] of searchParams) if (mayNameCredential(name)) this.note(value);
  }

  note(secret: string): string {
    if (secret.length < MIN_SECRET_LENGTH || this.#spellings.includes(secret)) return secret;
    // Longest first, or a secret that begins with another would keep its end.
    this.#spellings = [...new Set([...this.#spellings, ...spellingsOf(secret)])].sort((a, b) => b.length - a.length);
    return secret;
  }

  forget(secret: string): void {
    if (this.#spellings.length <= MAX_SECRETS) return;
    const stale = spellingsOf(secret);
    this.#spellings = this.#spellings.filter((spelling) => !stale.includes(spelling));
  }

  /** Text keeps its escapes, unless they hide a secret. */
  scrub(text: string): string {
    if (this.#spellings.length === 0) return text;
    const scrubbed = this.#redact(text);
    const plain = unescaped(scrubbed);
    const redacted = plain === scrubbed ? plain : this.#redact(plain);
    return redacted === plain ? scrubbed : redacted;
  }

  #redact(text: string): string {
    let scrubbed = text;
    for (const spelling of this.#spellings) {
      if (!scrubbed.includes(spelling)) continue;
      // A few digits inside a longer number are there by chance.
      const sought = SHORT_NUMBER.test(spelling) ? new RegExp(`(?<!\\d)${spelling}(?!\\d)`, 'g') : spelling;
      scrubbed = scrubbed.replaceAll(sought, '[redacted]');
    }
    return scrubbed;
  }

  /** Latin-1 has a character for each byte, so all other bytes are kept. */
  scrubBytes(bytes: Uint8Array): Uint8Array {
    return Buffer.from(this.scrub(Buffer.from(bytes).toString('latin1')), 'latin1');
  }

  /** Scrubs each string and number of JSON text by itself, so that it stays JSON. */
  scrubJson(json: string): string {
    if (this.scrub(json) === json) return json;
    return replaceTokens(json, (token, start, end) => {
      if (end - start < MIN_SECRET_LENGTH) return undefined;
      const written = json.slice(start, end);
      const text = token === 'string' ? JSON.parse(written) : written;
      const scrubbed = this.scrub(text);
      return scrubbed === text ? undefined : JSON.stringify(scrubbed);
    });
  }
}
