import type { JsonObject } from '../../base/json.js';
import { wordsOf } from '../names.js';
import { DETERMINERS, plain, READS } from './vocabulary.js';
import { headOf, type Wording } from './wording.js';

/** These match a field's words in the singular, joined by spaces. */
const SECRET =
  /(^| )(\w*password|passwd|pwd|passphrase|passcode|\w*secret|(access|auth|api|refresh|bearer|session|id|oauth|security) ?token|kube ?config|key ?store|connection (string|uri|url)|jwt|cvc|cvv|(recovery|backup|activation) code|((pre ?)?signed|streaming session|magic) (ur[li]|link)|string seed|secret (to .*|word|phrase)|publish(ing)? profile( xml)?|sas (ur[li]|token)|psk|mnemonic|(api|access|secret|private|account|auth|authorization|authentication|master|shared|signing|encryption|license|stream|admin|client|app|application|subscription|write|ingestion|integration|routing|session|server|unlock|secondary|sdk|hmac|recovery|activation|registration|provisioning|locker) ?key)( (value|string|data|text|hash|pem|material|base64|file|binary|plain ?text))?$/;
const TOKEN = /token( (value|string))?$/;
/** Tokens that page, order or count, and open nothing. */
const HARMLESS_TOKEN =
  /\b(batch|next|prev|previous|page|paging|pagination|continuation|continue|cursor|marker|sync|start|end|forward|backward|after|before|resume|delta|skip|scroll|change|lock|update|revision|version|idempotency|client|request|creation|query|search|total|max|input|output|prompt|completion|consistency|sequence|concurrency|card|payment|product|base|quote)\b/;
const ABOUT_A_SECRET =
  /^(has|is|use|require|allow|enable|show|need|num|masked|redacted|public|publishable|aws) |\b(masked|redacted|last ?4)\b/;
/** Where people keep secrets under names of their own. */
const STORE = /(^| )(env|envs|env ?var|env variable|environment variable|app setting|config var|credential)$/;
/** What the secret itself is called, in a reply that is about one. */
const BARE =
  /^(\w+ )?(value|key|key\d|plain ?text|content|code|pin)$|^(data|string data|variable|raw|auth|verification code)$/;
const NOT_RETURNED =
  /\b(input[ -]only|write[ -]only|(never|not|n't) (be )?(returned|included|shown|populated|retrieved)|redacted|masked|obfuscated|omitted unless|pagination|next (page|set|batch))\b/i;
const TOLD_SECRET =
  /\b(to authenticate|for authenticat|containing credentials|secret (key|value|string)|api key|private key|keep it (safe|secret)|for signing)/i;
/** A description that opens so tells of a secret, whatever its field is called. */
const DECLARED =
  /^(<p>)?((the|an?) )?((actual|plaintext|decrypted) )?(secret (key|value|data|payload)|value of the secret|(password|access token|api key|private key) (for|of|to|used|that)\b)/i;
/** A card payment's authorization code is a receipt. */
const OF_PAYMENT = /\b(card|payment|transaction|charge|bank|acquirer|issuer|processor|approval)/i;
const ONLY_NAMES =
  /^\W*(?:<p>)?(the )?([\w-]+ ){0,3}\(?(arn|id|identifier|name|reference)\)? (of|for|to) |\b(kms|key management service)\b.{0,40}\bkey\b/i;
const AT_CREATION = /\bonly\b[^.]{0,60}\b(creat(ed|ion|ing|e)|once)\b/i;
/** Most fields are plain, and this spares them the rest. It has a part of every name above. */
const SUSPECT =
  /pass|pwd|secret|token|key|kube|connection|jwt|cv[cv]|code|sign|session|magic|seed|publish|sas|psk|mnemonic|env|setting|var|credential|value|plain|content|pin|data|raw|auth/i;
/** Keys that name, sort or verify, and open nothing. */
const HARMLESS_KEY =
  /\b(public|ssh|gpg|pgp|deploy|host|tag|property|partition|sort|object|foreign|field|attribute|dimension|label|metadata|project|issue|cache|idempotency) (\w+ )?key/;

/** How a field is a secret. */
export interface Secrecy {
  /** What it adds to the field's distance: 1 for a token of a kind that is not known. */
  doubt: number;
  /** It is only called `value` or the like, so it counts in a reply that is about a secret. */
  isBare?: boolean;
  /** It is shown only when it is made, so no read has it. */
  isShownOnce?: boolean;
}

export const nameOf = (key: string): string => wordsOf(key).map(plain).join(' ');

/** Judges a field by its key, and by all the schemas that describe its value. */
export function secrecyOf(key: string, parts: JsonObject[]): Secrecy | undefined {
  const isMarked = parts.some(marksSecret) && !/(^| )(name|id|arn)$/.test(nameOf(key));
  if (!isMarked && !SUSPECT.test(key)) return undefined;
  const name = nameOf(key);
  if (ABOUT_A_SECRET.test(name) || parts.some((it) => it.enum || it.format === 'date-time')) return undefined;
  const types = parts.flatMap(({ type }) => type ?? []);
  if (!types.includes('string') && types.some((it) => it === 'boolean' || it === 'integer' || it === 'number'))
    return undefined;

  const fields = parts.flatMap(({ properties }) => Object.keys(properties ?? {}));
  if (fields.length > 0)
    return STORE.test(name) && fields.some((it) => /^(value|variables)$/i.test(it)) ? { doubt: 0 } : undefined;
  const prose = parts.map(({ description }) => description).filter((it) => typeof it === 'string');
  if (prose.some((text) => NOT_RETURNED.test(text) || ONLY_NAMES.test(text))) return undefined;
  const isShownOnce = prose.some((text) => AT_CREATION.test(text));

  // An `env` that is one word names a stage, such as "production".
  const isStore = STORE.test(name) && (name !== 'env' || types.includes('array') || types.includes('object'));
  const isTold =
    /(^| )(key|auth|code)$/.test(name) && prose.some((text) => TOLD_SECRET.test(text) && !/\bpublic\b/i.test(text));
  const isCode = /^auth(orization)? code$/.test(name) && prose.length > 0 && !OF_PAYMENT.test(prose.join());
  if (isMarked || isStore || isTold || isCode || SECRET.test(name)) return { doubt: 0, isShownOnce };
  if (BARE.test(name) && !HARMLESS_KEY.test(name)) return { doubt: 0, isBare: true, isShownOnce };
  return TOKEN.test(name) && !HARMLESS_TOKEN.test(name) ? { doubt: 1, isShownOnce } : undefined;
}

function marksSecret(schema: JsonObject): boolean {
  if (typeof schema.description === 'string' && DECLARED.test(schema.description)) return true;
  return Object.keys(schema).some((key) => schema[key] === true && /^x-.*secret$/i.test(key));
}

/** Whether a field that holds text is named like a secret. */
export function isSecretName(key: string): boolean {
  const secrecy = secrecyOf(key, []);
  return secrecy !== undefined && !secrecy.isBare;
}

/** What its name, its path and its opening say that an operation is about. None, if one names a harmless key. */
function phrasesOf({ name, segments, openings }: Wording): string[] {
  const phrases = [name.words, segments.at(-1) ?? [], openings[0]?.words ?? []].map((words) =>
    headOf(words)
      .filter((word) => !READS.has(plain(word)) && !DETERMINERS.has(word))
      .map(plain)
      .join(' '),
  );
  return phrases.some((it) => HARMLESS_KEY.test(it)) ? [] : phrases;
}

/** Whether an operation is named after keys, or lies under secrets. Its reply may then call one `key` or `value`. */
export function isNearSecrets(wording: Wording): boolean {
  if (wording.name.words.some((it) => /^secrets?$/.test(it))) return true;
  return phrasesOf(wording)
    .slice(0, 2)
    .some((it) => it.endsWith(' key'));
}

/** Whether an operation is named after an address. One that only a POST gives out is signed, and so is a key. */
export function isAboutAddress({ name }: Wording): boolean {
  return /^ur[li]s?$/.test(headOf(name.words).at(-1) ?? '');
}

/** The secret that an operation is named after, as "list account keys" is. */
export function secretNamed(wording: Wording): string | undefined {
  const { name } = wording;
  const [found] = phrasesOf(wording).flatMap(
    (it) =>
      SECRET.exec(it) ??
      STORE.exec(it) ??
      /^(key|variable)$|(^| )(sas|(auth|authorization|verification) code)$/.exec(it) ??
      (HARMLESS_TOKEN.test(it) ? null : TOKEN.exec(it)) ??
      [],
  );
  return (
    found?.trim() ??
    name.words.find((it, at) => name.words[at - 1] === 'with' && (plain(it) === 'key' || SECRET.test(plain(it))))
  );
}
