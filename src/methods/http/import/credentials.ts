// Many descriptions list the caller's credential among each operation's parameters, where a model would be asked for it.
import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { wordsOf } from '../../../importers/names.js';
import { attempt, type Documents } from './documents.js';
import { type Listed, parametersOf } from './paths.js';
import type { SchemaConverter } from './schemas.js';
import { entriesIn, text } from './values.js';

/** A parameter, or a field at the top of a body. */
export interface Field {
  place: string;
  name: string;
  description: string;
  isRequired: boolean;
}

/** Names are tried in lower case, without their separators. These say what they are, with or without a vendor's word before. */
const PLAIN_NAME =
  /(api(key|token|secret)|(access|auth|oauth|bearer|private|security|developer)token|(auth|subscription|consumer|app|application)(key|secret)|authorization)$/;
/** These may as well name a record's own token or key. */
const VAGUE_NAME =
  /^x?(token|key|secret|password|auth|jwt|appid|(client|shared)secret|(secret|access|client|license|user)key|(app|user|session|client|bot)token)$/;
const BARE_NAME = /^x?(api(key|token|secret)|(access|auth|oauth|bearer|private)token|authorization)$/;
const HEADER_NAME = /(token|secret|password|(access|secret|license|master|admin)key)$/;
const OTHER_NAME =
  /page|paging|next|continu|cursor|sync|idempot|lock|consisten|refresh|reset|invit|verif|csrf|xsrf|captcha|device|push|upload|card|payment/;

const SAYS_CREDENTIAL =
  /\b(authenticat|authori[sz]ation|auth\b|credential|bearer|oauth|(api|access|session|subscription|developer|licen[sc]e|application)[ _-]?(key|token|secret)|your\b.{0,40}\b(key|token|secret|password|app))/i;
const SAYS_OTHER =
  /\b(to (be )?(revoke|delete|remove|refresh|check|verif|validat|introspect|inspect|look|exchange|update|rotate|search|retrieve)|pag(e|ing|ination)\b|cursor|continu|reset|invit|card\b|payment|device|webhook|filter|(id|identifier|name) of(?! your)|new\b)/i;
/** Where tokens and keys are what is managed. */
const MANAGES_SECRETS =
  /\b(tokens|keys|secrets|credentials|verify|confirm|reset|invitations?|unsubscribe|introspect|login)\b/;

export const plainName = (name: string): string => wordsOf(name).join('');

/** Tells a caller's credential from a page token or a record's token, by its name, place, description and spread. */
export class CredentialFinder {
  readonly #candidates = new Map<Listed, Field[]>();
  /** By plain name, how many operations have it, and how many of them say that it is a credential. */
  readonly #spread = new Map<string, { all: number; said: number }>();

  constructor(
    private readonly operations: Listed[],
    private readonly documents: Documents,
    private readonly schemas: SchemaConverter,
    /** Whether a security scheme has that place and name. */
    private readonly isDeclared: (place: string, name: string) => boolean,
  ) {
    for (const operation of operations) {
      const candidates = attempt(() => this.#candidatesOf(operation), []);
      this.#candidates.set(operation, candidates);
      for (const [name, field] of new Map(candidates.map((it) => [plainName(it.name), it]))) {
        const { all = 0, said = 0 } = this.#spread.get(name) ?? {};
        this.#spread.set(name, { all: all + 1, said: said + Number(verdictOf(field) === true) });
      }
    }
  }

  of(operation: Listed): Field[] {
    return (this.#candidates.get(operation) ?? []).filter((field) => this.#isCredential(field, operation));
  }

  #isCredential(field: Field, { path }: Listed): boolean {
    const { place } = field;
    if (this.isDeclared(place, field.name)) return true;
    const name = plainName(field.name);
    const verdict = verdictOf(field);
    if (verdict === false) return false;
    if (place === 'header' || place === 'cookie') return verdict ?? !/^x?(key|appid)$/.test(name);

    const { all = 0, said = 0 } = this.#spread.get(name) ?? {};
    const total = this.operations.length;
    const isEverywhere = all > 2 && all >= 0.8 * total;
    if (!isEverywhere && (place === 'path' || MANAGES_SECRETS.test(wordsOf(path).join(' ')))) return false;
    // A shopify_api_key in a few places is that of another service.
    if (!VAGUE_NAME.test(name) && !BARE_NAME.test(name) && all < total / 4) return false;
    if (place === 'path' && !PLAIN_NAME.test(name) && name !== 'token') return false;
    // In one body among many, a token is that of another service, which the record is to be given.
    if (verdict) return place !== 'body' || said >= total / 10;
    if (PLAIN_NAME.test(name)) return place === 'query' || all >= total / 2;
    if (place === 'path' || (name === 'key' && all < 5)) return false;
    // Where a description says something else of it, it is something else.
    const isUntold = wordsOf(field.description).length <= 2;
    return isEverywhere
      ? isUntold || name === 'password'
      : isUntold && name === 'token' && place === 'query' && all >= total / 2;
  }

  #candidatesOf(listed: Listed): Field[] {
    const parameters = parametersOf(listed, this.documents);
    const { content } = this.documents.follow(listed.operation.requestBody);
    const bodies = [...parameters.filter((it) => it.in === 'body'), ...entriesIn(content).map(([, media]) => media)];
    const inBody = bodies
      .flatMap((it) => this.schemas.partsOf(valueAt(it, ['schema'])))
      .flatMap((part) => entriesIn(part.properties))
      .map(([name, schema]): JsonObject => ({ name, in: 'formData', schema }));
    return [...parameters.filter((it) => it.in !== 'body'), ...inBody].flatMap((it): Field[] => {
      const place = it.in === 'formData' ? 'body' : String(it.in);
      const name = plainName(String(it.name));
      const isLikely = PLAIN_NAME.test(name) || VAGUE_NAME.test(name) || (place === 'header' && HEADER_NAME.test(name));
      if (!this.isDeclared(place, String(it.name)) && (!isLikely || OTHER_NAME.test(name))) return [];
      const schema = isObject(it.schema) ? this.documents.follow(it.schema) : it;
      if (![schema.type ?? 'string'].flat().includes('string') || schema.properties || schema.readOnly) return [];
      const description = text(it.description) ?? text(schema.description) ?? '';
      return [{ place, name: String(it.name), description, isRequired: it.required === true }];
    });
  }
}

/** What a field's first sentence says that it is, if it says. */
function verdictOf({ description }: Field): boolean | undefined {
  const [sentence = ''] = description.slice(0, 300).split(/\.\s|\n/);
  if (SAYS_OTHER.test(sentence)) return false;
  return SAYS_CREDENTIAL.test(sentence) || undefined;
}
