// The part of RFC 6570 in which a URI has one reading: {name}, {+name}, and {?a,b} at the end.
import { getOwn } from './json.js';

export const MAX_URI_LENGTH = 4096;

export type UriValues = Record<string, string | number | boolean | null | undefined>;

/** A variable before the query. It stands for one segment, or a part of one, unless it is a path. */
interface Variable {
  name: string;
  isPath: boolean;
}

const NAME = '\\w+';
const QUERY = new RegExp(`\\{\\?(${NAME}(?:,${NAME})*)\\}$`);
const VARIABLE = new RegExp(`^\\{(\\+?)(${NAME})\\}$`);
const LITERAL = /^(?:[\w.~:/@!$&'()*+,;=[\]-]|%[\dA-Fa-f]{2})*$/;
/** What would be structure again if a handler put the value in a path or a URL, or decoded it once more. */
const ESCAPING = /^\.{0,2}$|[/\\?#\p{Cc}]|%[\dA-Fa-f]{2}/u;

export class UriTemplateError extends TypeError {}

export class UriTemplate {
  readonly parts: (string | Variable)[];
  /** The variables of `{?a,b}`, which a URI may leave out. */
  readonly query: string[];
  readonly variables: string[];
  readonly #inPath: Variable[];
  readonly #pattern: RegExp;

  /** Throws a `UriTemplateError`, whose message completes "The template …". */
  constructor(readonly text: string) {
    const query = QUERY.exec(text);
    const path = text.slice(0, query?.index);
    this.query = query?.[1]?.split(',') ?? [];
    this.parts = path
      .split(/(\{[^{}]*\})/)
      .filter(Boolean)
      .map(partOf);
    this.#inPath = this.parts.filter((part) => typeof part !== 'string');
    this.variables = [...this.#inPath.map(({ name }) => name), ...this.query];

    const repeated = this.variables.find((name, index) => this.variables.indexOf(name) < index);
    if (!/^[A-Za-z][A-Za-z\d+.-]*:./.test(path)) throw new UriTemplateError('does not start with a scheme');
    if (repeated) throw new UriTemplateError(`has the variable ${repeated} twice`);
    // These two also keep matching linear in the URI's length.
    if (/\}[^/]*\{/.test(path)) throw new UriTemplateError('has two variables with no "/" between them');
    if (this.#inPath.filter((it) => it.isPath).length > 1) throw new UriTemplateError('has more than one {+path}');

    const source = this.parts.map((part) =>
      typeof part === 'string' ? part.replace(/[.$()*+[\]]/g, '\\$&') : part.isPath ? '([^?#\\s]+)' : '([^/?#\\s]+)',
    );
    this.#pattern = new RegExp(`^${source.join('')}${this.query.length > 0 ? '(?:\\?([^#\\s]*))?' : ''}$`);
  }

  /** The decoded value of each variable. Gives nothing if `uri` is not one of the template's, or a value would leave its place. */
  match(uri: string): Record<string, string> | undefined {
    const found = uri.length <= MAX_URI_LENGTH && this.#pattern.exec(uri);
    if (!found) return undefined;
    const values = new Map<string, string>();
    for (const [index, { name, isPath }] of this.#inPath.entries()) {
      const written = found[index + 1] as string;
      const segments = (isPath ? written.split('/') : [written]).map(decoded);
      if (segments.some((it) => it === undefined || ESCAPING.test(it))) return undefined;
      values.set(name, segments.join('/'));
    }
    const query = found[this.#inPath.length + 1];
    for (const pair of query ? query.split('&') : []) {
      const [name = '', ...rest] = pair.split('=');
      const value = decoded(rest.join('='));
      if (value === undefined || !this.query.includes(name) || values.has(name)) return undefined;
      values.set(name, value);
    }
    return Object.fromEntries(values);
  }

  /** The URI that `match` reads as `values`. Throws a `UriTemplateError` if there is none. */
  expand(values: UriValues): string {
    const textOf = (name: string) => getOwn(values, name)?.toString();
    const path = this.parts.map((part) => {
      if (typeof part === 'string') return part;
      const text = textOf(part.name);
      if (text === undefined) throw new UriTemplateError(`needs a value for ${part.name}`);
      const segments = part.isPath ? text.split('/') : [text];
      if (segments.some((it) => ESCAPING.test(it))) throw new UriTemplateError(`cannot hold that ${part.name}`);
      return segments.map(encoded).join('/');
    });
    const query = this.query.flatMap((name) => {
      const text = textOf(name);
      return text === undefined ? [] : `${name}=${encoded(text)}`;
    });
    const uri = path.join('') + (query.length > 0 ? `?${query.join('&')}` : '');
    if (uri.length > MAX_URI_LENGTH) throw new UriTemplateError(`would give over ${MAX_URI_LENGTH} characters`);
    return uri;
  }
}

function partOf(text: string): string | Variable {
  const [, operator, name] = VARIABLE.exec(text) ?? [];
  if (name) return { name, isPath: operator === '+' };
  if (LITERAL.test(text)) return text;
  if (/^\{.*\}$/.test(text)) throw new UriTemplateError(`has ${text}, which is not {name}, {+name} or a last {?a,b}`);
  const stray = [...text].find((it) => it !== '%' && !LITERAL.test(it)) ?? '%';
  throw new UriTemplateError(`has ${JSON.stringify(stray)} outside a variable, where it must be percent-encoded`);
}

function decoded(text: string): string | undefined {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return undefined;
  }
}

/** Through UTF-8, so that half of a surrogate pair is replaced and does not throw. */
function encoded(text: string): string {
  const percent = (byte: number) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replace(/[^\w.~-]+/g, (it) => Array.from(new TextEncoder().encode(it), percent).join(''));
}
