// A template is parsed once, and then filled in one pass. Nothing that an argument holds is ever read as a template.
import { isObject, type JsonObject, mapValues, type Path, setOwn, valueAt } from '../base/json.js';
import { suggest } from '../base/words.js';
import { exactJson } from '../schema/long-integers.js';

/** An argument's name, and then the keys inside it. */
export type Placeholder = readonly string[];
export type Template = readonly (string | Placeholder)[];

export interface JsonTemplate {
  /** Gives `undefined` for a lone placeholder whose argument is absent. */
  fill(input: JsonObject): unknown;
}

/** Says what is wrong with a method's configuration, at a path inside it. */
export type ReportProblem = (path: Path, message: string, hint: string) => void;

const LOOKS_LIKE_NAME = /^[A-Za-z_$][\w$.[\]-]*$/;

/** Parses one tool's templates, and keeps track of the arguments that they use. */
export class Templates {
  readonly used = new Set<string>();

  /** `names` are the tool's arguments, the bound ones too. */
  constructor(
    readonly names: readonly string[],
    readonly report: ReportProblem,
    private readonly readsEnvironment = true,
    private readonly owner: 'tool' | 'prompt' = 'tool',
  ) {}

  /** Takes note of an `{ env }` at this place. */
  fromEnvironment(at: Path): void {
    if (!this.readsEnvironment) this.report(at, "The server's environment cannot be read here.", 'Write the value.');
  }

  get unused(): string[] {
    return this.names.filter((name) => !this.used.has(name));
  }

  /** Text with `{name}` in it. `\{` is a brace. */
  text(text: string, at: Path): Template {
    const doubled = /(?<!\\)\{\{([^{}]+)\}\}/.exec(text)?.[1];
    if (doubled !== undefined && this.#find(doubled))
      this.report(at, `{{${doubled}}} is the spelling for prompts.`, `Here, write {${doubled}}.`);
    return this.#parse(text, /\\\{|\{([^{}]+)\}/g, at);
  }

  /** Text with `{{name}}` in it. */
  prompt(text: string, at: Path): Template {
    return this.#parse(text, /\\\{|\{\{\s*([^{}\s](?:[^{}]*[^{}\s])?)\s*\}\}/g, at);
  }

  /** A JSON value whose strings are templates. Its keys are fixed, so no argument can add a field. */
  json(value: unknown, at: Path): JsonTemplate {
    if (typeof value === 'string') {
      const template = this.text(value, at);
      return { fill: (input) => fillValue(template, input) };
    }
    if (Array.isArray(value)) {
      const items = value.map((item, index) => this.json(item, [...at, index]));
      return { fill: (input) => items.map((item) => item.fill(input)).filter((item) => item !== undefined) };
    }
    if (!isObject(value)) return { fill: () => value };
    const members = Object.entries(
      mapValues(value, (member, key) => this.json(member, [...at, this.fixedKey(key, at)])),
    );
    return {
      fill(input) {
        const filled: JsonObject = {};
        for (const [key, member] of members) {
          const given = member.fill(input);
          if (given !== undefined) setOwn<unknown>(filled, key, given);
        }
        return filled;
      },
    };
  }

  fixedKey(key: string, at: Path): string {
    const inner = /\{([^{}]+)\}/.exec(key)?.[1];
    if (inner !== undefined && this.#find(inner))
      this.report([...at, key], 'A key cannot hold a placeholder.', 'Only values are filled in.');
    return key;
  }

  /** JSON text in which a placeholder may also stand bare, as in `{"count": {count}}`. Gives `undefined` if it is not JSON. */
  readJsonText(text: string): unknown {
    const quoted = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|\{([^{}"]+)\}/g, (token, name?: string) =>
      name !== undefined && (this.#find(name) || LOOKS_LIKE_NAME.test(name)) ? JSON.stringify(token) : token,
    );
    try {
      return JSON.parse(quoted);
    } catch {
      return undefined;
    }
  }

  #find(written: string): Placeholder | undefined {
    if (this.names.includes(written)) return [written];
    const keys = written.split('.');
    return keys.length > 1 && this.names.includes(keys[0] as string) ? keys : undefined;
  }

  #parse(text: string, marks: RegExp, at: Path): Template {
    const parts: (string | Placeholder)[] = [];
    let end = 0;
    for (const { 0: mark, 1: written, index } of text.matchAll(marks)) {
      const placeholder = written === undefined ? undefined : this.#find(written);
      if (placeholder) this.used.add(placeholder[0] as string);
      else if (written !== undefined && LOOKS_LIKE_NAME.test(written)) {
        this.report(
          at,
          `${mark} names no argument of this ${this.owner}.`,
          `${suggest(written, this.names)} For a brace itself, write \\{.`,
        );
      }
      parts.push(text.slice(end, index), placeholder ?? (written === undefined ? '{' : mark));
      end = index + mark.length;
    }
    return [...parts, text.slice(end)].filter((part) => part !== '');
  }
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : exactJson(value);
}

/** `encode` makes an argument's text safe for its place. The template's own text is left as it is. */
export function fillText(template: Template, input: JsonObject, encode = (text: string) => text): string {
  let text = '';
  for (const part of template) text += typeof part === 'string' ? part : encode(asText(valueAt(input, part)));
  return text;
}

/** A placeholder that stands alone keeps its value's type, and is `undefined` where the argument is absent. */
export function fillValue(template: Template, input: JsonObject): unknown {
  const [only] = template;
  return template.length === 1 && typeof only === 'object' ? valueAt(input, only) : fillText(template, input);
}

export function escapeXml(text: string): string {
  return text.replace(/[<>&"'\r\n\t]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Whether XML 1.0 has no way to write a character of `text`. */
export function isInvalidInXml(text: string): boolean {
  return /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u.test(text);
}

/** Escaping protects only text and quoted attributes, so a placeholder may stand nowhere else in XML. */
export function checkXmlPlaces(template: Template, at: Path, report: ReportProblem): void {
  const text = template.map((part) => (typeof part === 'string' ? part : '\0')).join('');
  const markup =
    text.match(/<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<\?.*?(?:\?>|$)|<(?:"[^"]*"|'[^']*'|[^>])*>?/gs) ?? [];
  const isExposed = (piece: string) =>
    (/^<[!?]/.test(piece) ? piece : piece.replace(/"[^"]*"|'[^']*'/g, '')).includes('\0');
  if (markup.some(isExposed) || /&[#\w]*\0/.test(text)) {
    report(
      at,
      'A placeholder stands in a tag, a comment, an entity or a CDATA section.',
      "In XML, put it in an element's text or in a quoted attribute.",
    );
  }
}
