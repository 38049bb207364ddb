// Changes the text of a YAML or JSON file only where its value changes, so that comments and layout stay.
import { CORE_SCHEMA, dump, loadAll, mergeTag, YAMLException } from 'js-yaml';
import type { Pair, YAMLMap, YAMLSeq } from 'yaml';
import { CST, isCollection, isMap, isPair, isScalar, Lexer, type Node, parseAllDocuments, visit } from 'yaml';
import { getOwn, isObject, type JsonObject } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { isEqual } from './outline.js';
import type { Existing } from './workspace.js';

export function toYaml(value: unknown): string {
  return dump(value, { lineWidth: 120, noRefs: true });
}

/** The text of a file that holds `wanted`. */
export function edited({ file, text, value }: Existing, wanted: JsonObject): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const plain = text.slice(mark.length).replace(/\r\n?/g, '\n');
  const attempts = /\.json$/i.test(file)
    ? [() => `${JSON.stringify(wanted, null, /^[ \t]+/m.exec(plain)?.[0] ?? 2)}\n`]
    : // A change inside an anchored value would reach its aliases too, so those are then written out.
      [() => new Editor(plain).edit(value, wanted), () => new Editor(withoutAliases(plain)).edit(value, wanted)];
  for (const attempt of attempts) {
    const written = attempt();
    if (isEqual(parse(written), wanted)) return mark + written.replaceAll('\n', /\r\n?/.exec(text)?.[0] ?? '\n');
  }
  throw new SetupError(`${file} cannot be changed in place, so nothing was written. Write it as plain YAML.`);
}

function parse(text: string): unknown {
  try {
    return loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag) }).find(isObject);
  } catch (error) {
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}

/** A closing "---" starts a document too, an empty one. */
const documentIn = (text: string) =>
  parseAllDocuments(text, { merge: true, uniqueKeys: false }).find(({ contents }) => isMap(contents));

const rangeOf = (node: unknown) => (node as Node).range as [number, number, number];
const isBlock = (node: unknown): node is YAMLMap | YAMLSeq => isCollection(node) && !node.flow;

/** On one line, as it may stand inside brackets. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (isObject(value)) {
    const pairs = Object.entries(value).map(([key, it]) => `${inline(key)}: ${inline(it)}`);
    return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
  }
  return typeof value === 'string' && /^[\w ./-]+$/.test(value)
    ? dump(value, { lineWidth: -1 }).trimEnd()
    : JSON.stringify(value);
}

function withoutAliases(text: string): string {
  const document = documentIn(text);
  let written = '';
  let done = 0;
  visit(document ?? null, {
    Alias(_, alias) {
      const value = document && alias.resolve(document)?.toJS(document, { maxAliasCount: -1 });
      written += text.slice(done, rangeOf(alias)[0]) + inline(value);
      done = rangeOf(alias)[1];
    },
  });
  return written + text.slice(done);
}

/** The comments in a piece of YAML. */
function commentsIn(text: string): string[] {
  const tokens = text.includes('#') ? [...new Lexer().lex(text)] : [];
  return tokens.filter((token, index) => token.startsWith('#') && tokens[index - 1] !== CST.SCALAR);
}

class Editor {
  constructor(private readonly text: string) {}

  edit(old: JsonObject, wanted: JsonObject): string {
    const root = documentIn(this.text)?.contents;
    if (!root) return this.text;
    const [start, end] = [this.#contentAt(rangeOf(root)[0]), this.#endOf(root)];
    const body = this.#block(root, old, wanted) ?? this.#replaced(start, end, wanted).join('\n');
    return this.text.slice(0, start) + body + this.text.slice(end);
  }

  /** A block mapping or list, from its first entry to the end of its last line. Nothing if it has to be written anew. */
  #block(node: unknown, old: unknown, wanted: unknown): string | undefined {
    if (!isBlock(node) || (isMap(node) ? !isObject(wanted) : !Array.isArray(wanted))) return undefined;
    const steps = isMap(node)
      ? mappingSteps(node, old as JsonObject, wanted as JsonObject)
      : listSteps(node, old as unknown[], wanted as unknown[]);
    if (!steps || Object.keys(wanted as object).length === 0) return undefined;

    let done = this.#contentAt(rangeOf(node)[0]);
    const indent = ' '.repeat(done - this.text.lastIndexOf('\n', done - 1) - 1);
    const lines: string[] = [];
    const add = (added: string[]) => {
      for (const line of added) lines.push(line && indent + line);
    };
    for (const { item, old, wanted, entry } of steps) {
      if (item === undefined) {
        add(this.#replaced(0, 0, entry));
        continue;
      }
      const [start, end] = [this.#contentAt(done), this.#endOf(item)];
      lines.push(...this.text.slice(done, start).split('\n').slice(1, -1));
      done = end;
      const changed = wanted === undefined ? undefined : this.#entry(start, end, item, old, wanted);
      add(changed === undefined ? this.#replaced(start, end, wanted === undefined ? undefined : entry) : [changed]);
    }
    return lines.join('\n').trimStart();
  }

  #entry(start: number, end: number, item: unknown, old: unknown, wanted: unknown): string | undefined {
    if (isEqual(old, wanted)) return this.text.slice(start, end);
    const node = isPair(item) ? item.value : item;
    if (!node) return undefined;
    const [from, to] = rangeOf(node);
    const block = this.#block(node, old, wanted);
    if (block !== undefined) return this.text.slice(start, this.#contentAt(from)) + block;
    if (isBlock(node) || from === to || this.text.slice(from, to).includes('\n')) return undefined;
    const isFlow = isCollection(node) && node.items.length > 0;
    const written = isFlow ? inline(wanted) : toYaml(wanted).trimEnd();
    const fits = isFlow || (!written.includes('\n') && (typeof wanted !== 'object' || wanted === null));
    return fits ? this.text.slice(start, from) + written + this.text.slice(to, end) : undefined;
  }

  /** The lines that take the place of some text: its comments, which are a person's, and then `value`. */
  #replaced(start: number, end: number, value: unknown): string[] {
    const written =
      value === undefined
        ? []
        : toYaml(value)
            .replace(/\n(\.\.\.\n)?$/, '')
            .split('\n');
    const column = start - this.text.lastIndexOf('\n', start - 1) - 1;
    return [...commentsIn(' '.repeat(Math.max(column, 0)) + this.text.slice(start, end)), ...written];
  }

  /** The first offset from `offset` on that is neither space nor comment. */
  #contentAt(offset: number): number {
    const skipped = /(?:\s|#[^\n]*)*/y;
    skipped.lastIndex = offset;
    return offset + (skipped.exec(this.text)?.[0].length ?? 0);
  }

  /** The end of the last line that holds a part of `node`. */
  #endOf(node: unknown): number {
    if (isPair(node)) return this.#endOf(node.value ?? node.key);
    if (isBlock(node)) return this.#endOf(node.items.at(-1));
    const end = this.text.indexOf('\n', rangeOf(node)[1] - 1);
    return end < 0 ? this.text.length : end;
  }
}

/** One entry of a collection. Without `item` it is new, and without `wanted` it goes. */
interface Step {
  item?: unknown;
  old?: unknown;
  wanted?: unknown;
  /** A collection of only this entry. */
  entry?: unknown;
}

function mappingSteps(node: YAMLMap, old: JsonObject, wanted: JsonObject): Step[] | undefined {
  const keyOf = ({ key }: Pair) => (isScalar(key) && typeof key.value !== 'symbol' ? String(key.value) : '<<');
  const written = new Set(node.items.map(keyOf));
  // What a merge key brought in cannot be taken out.
  if (Object.keys(old).some((key) => !written.has(key) && getOwn(wanted, key) === undefined)) return undefined;
  const step = (key: string, item?: Pair): Step =>
    key === '<<' && item
      ? { item, old: true, wanted: true }
      : { item, old: getOwn(old, key), wanted: getOwn(wanted, key), entry: { [key]: getOwn(wanted, key) } };
  const added = Object.keys(wanted).filter((key) => !written.has(key) && !isEqual(getOwn(old, key), wanted[key]));
  return [...node.items.map((item) => step(keyOf(item), item)), ...added.map((key) => step(key))];
}

function listSteps({ items }: YAMLSeq, old: unknown[], wanted: unknown[]): Step[] {
  const steps: Step[] = [];
  const holds = (list: unknown[], from: number, value: unknown) =>
    list.some((it, at) => at >= from && isEqual(it, value));
  for (let [from, to] = [0, 0]; from < old.length || to < wanted.length; ) {
    const isSame = from < old.length && to < wanted.length && isEqual(old[from], wanted[to]);
    const goes = !isSame && from < old.length && (to === wanted.length || holds(old, from, wanted[to]));
    const comes = !isSame && !goes && (from === old.length || holds(wanted, to, old[from]));
    steps.push({
      ...(!comes && { item: items[from], old: old[from++] }),
      ...(!goes && { entry: [wanted[to]], wanted: wanted[to++] }),
    });
  }
  return steps;
}
