import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  getScalarValue,
  mergeTag,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from 'js-yaml';
import type { Path } from '../../base/json.js';
import type { Findings } from '../../catalog/diagnostics.js';

const YAML_1_2 = CORE_SCHEMA.withTags(mergeTag);
const MAX_ALIASED_VALUES = 100_000;
export const MAX_FILE_DEPTH = 200;

/** Where a value was written, and how large it is once its aliases are expanded. */
interface Outline {
  offset: number;
  size: number;
  height: number;
  text?: string;
  children?: Map<string, { offset: number; value: Outline }>;
}

/** Parses YAML or JSON. Gives nothing if the file has no usable value; a repeated key is reported and read past. */
export function parseYaml(text: string, file: string, findings: Findings): { value: unknown } | undefined {
  const at = (offset: number) => ({ file, path: [], offset });
  try {
    const events = parseEvents(text, { maxDepth: MAX_FILE_DEPTH });
    let aliased = 0;
    let isExpandable = true;
    const documents = outline(text, events, {
      repeatedKey: (key, offset, first) =>
        findings.report('duplicate-key', at(offset), key, positionAt(text, first).line),
      inexactNumber: (number, offset) => findings.report('inexact-number', at(offset), number),
      alias(target, offset, depth) {
        aliased += target?.size ?? 0;
        const fault =
          (target === undefined && 'is inside the value that it stands for') ||
          (aliased > MAX_ALIASED_VALUES && 'takes the file past 100,000 repeated values') ||
          (depth + (target?.height ?? 0) > MAX_FILE_DEPTH && `nests the file deeper than ${MAX_FILE_DEPTH} levels`);
        if (fault && isExpandable) findings.report('alias-limit', at(offset), fault);
        if (fault) isExpandable = false;
      },
    });
    if (!isExpandable) return undefined;
    // A closing "---" starts a document too, an empty one.
    const second = documents.filter((document) => document.text !== '')[1];
    if (second) findings.report('yaml-documents', at(second.offset));
    const values = constructFromEvents(events, { source: text, schema: YAML_1_2, json: true, maxTotalMergeKeys: -1 });
    return { value: values.find((value) => value !== null) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Text copied from a web page looks right, and the parser stumbles only some lines later.
    const lookalike = text.search(/(?<=:|^[ -]*)\u00a0/m);
    if (lookalike >= 0) findings.report('yaml-syntax', at(lookalike), 'this is a no-break space, and not a plain one');
    else findings.report('yaml-syntax', at(error.mark?.position ?? 0), error.reason);
    return undefined;
  }
}

/** Makes the function that gives the offset of a path's key, or of the nearest one above it that the text has. */
export function offsetFinder(text: string): (path: Path) => number {
  const root = outline(text, parseEvents(text, { maxDepth: MAX_FILE_DEPTH }), {}).find(
    (document) => document.text !== '',
  );
  const child = (node: Outline | undefined, key: string): { offset: number; value: Outline } | undefined => {
    const merged = node?.children?.get('<<')?.value;
    const sources = merged ? [merged, ...[...(merged.children?.values() ?? [])].map(({ value }) => value)] : [];
    return node?.children?.get(key) ?? sources.map((source) => child(source, key)).find(Boolean);
  };
  return (path) => {
    let found = { offset: root?.offset ?? 0, value: root };
    for (const key of path) {
      const next = child(found.value, String(key));
      if (!next) break;
      found = next;
    }
    return found.offset;
  };
}

export function positionAt(text: string, offset: number): { line: number; column: number; source: string } {
  const before = text.slice(0, offset).split(/\r\n?|\n/);
  const start = before.at(-1) ?? '';
  const rest = /^[^\r\n]*/.exec(text.slice(offset))?.[0] ?? '';
  return { line: before.length, column: start.length + 1, source: start + rest };
}

interface Observer {
  repeatedKey?(key: string, offset: number, firstOffset: number): void;
  inexactNumber?(text: string, offset: number): void;
  /** `target` is missing where the anchored value has not ended yet. */
  alias?(target: Outline | undefined, offset: number, depth: number): void;
}

function outline(text: string, events: Event[], observer: Observer): Outline[] {
  const anchors = new Map<string, Outline | undefined>();
  let next = 0;

  function read(depth: number, key?: string): Outline {
    const event = events[next++] as Exclude<Event, { type: typeof EVENT_ID.POP | typeof EVENT_ID.DOCUMENT }>;
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const target = anchors.get(anchor as string);
      if (anchors.has(anchor as string)) observer.alias?.(target, event.anchorStart - 1, depth);
      return { size: 1, height: 0, ...target, offset: event.anchorStart - 1 };
    }
    if (anchor !== undefined) anchors.set(anchor, undefined);
    const node = event.type === EVENT_ID.SCALAR ? readScalar(event, key) : readCollection(event, depth);
    if (anchor !== undefined) anchors.set(anchor, node);
    return node;
  }

  function readScalar(event: ScalarEvent, key?: string): Outline {
    const value = event.valueStart < 0 ? '' : getScalarValue(text, event);
    // A bound such as the largest 64-bit integer does no harm when it is rounded.
    if (
      event.style === SCALAR_STYLE.PLAIN &&
      event.tagStart < 0 &&
      isInexact(value, /(min|max)(imum|Length|Items|Properties|Contains)$/i.test(key ?? ''))
    ) {
      observer.inexactNumber?.(value, event.valueStart);
    }
    return { offset: Math.max(event.valueStart, 0), size: 1 + (value.length >> 7), height: 0, text: value };
  }

  function readCollection(event: { type: number; start: number }, depth: number): Outline {
    const children: Outline['children'] = new Map();
    const node = { offset: event.start, size: 1, height: 1, children };
    while (events[next]?.type !== EVENT_ID.POP) {
      const key = event.type === EVENT_ID.MAPPING ? read(depth + 1) : undefined;
      const name = key ? (key.text ?? '') : String(children.size);
      const value = read(depth + 1, name);
      const { offset } = key ?? value;
      const first = children.get(name);
      if (first) observer.repeatedKey?.(name, offset, first.offset);
      children.set(name, { offset, value });
      node.size += value.size;
      node.height = Math.max(node.height, value.height + 1);
    }
    next++;
    return node;
  }

  const documents: Outline[] = [];
  while (next < events.length) {
    next++;
    if (events[next]?.type !== EVENT_ID.POP) documents.push(read(0));
    next++;
  }
  return documents;
}

function isInexact(text: string, isBound: boolean): boolean {
  if (/^[-+]?\.(inf|nan)$/i.test(text)) return true;
  return !isBound && /^[-+]?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text));
}
