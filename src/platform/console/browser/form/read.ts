import { canonicalJson, isObject, mapValues } from '../../../../base/json.js';
import { replaceTokens } from '../../../../base/json-tokens.js';
import { count } from '../../../../base/words.js';
import type { Entry } from './draft.js';
import { FALLBACK_VARIANTS } from './field.js';
import { membersOf, shapeOfItem } from './members.js';
import type { Shapes } from './shapes.js';
import type { Shape, Variant } from './variant.js';

/** More would make typing slow. */
const MAX_VALUES = 2000;
const MAX_DEPTH = 100;

/** A value's JSON text with no number rounded, and what it holds. */
interface Node {
  type: Variant['type'];
  json: string;
  text?: string;
  items?: Node[];
  members?: [string, Node][];
}

interface Fit {
  entry: Entry;
  /** How much of the value its variant has no place for, or lacks. */
  misfit: number;
}

/** A value that a variant cannot hold outweighs any number of keys that are missing, or that it does not list. */
const COST = { stray: 1e8, missing: 1e4, unlisted: 1 };

/** JSON text as entries, from which `write` gives the same value. It throws an error for the person to read. */
export function read(shapes: Shapes, text: string): Entry {
  const fits = new Map<Node, Map<Shape, Fit>>();

  // Unions within unions come to the same value by many ways.
  function bestFit(shape: Shape, node: Node): Fit {
    const known = fits.get(node) ?? new Map<Shape, Fit>();
    fits.set(node, known);
    if (!known.has(shape)) {
      const isFor = (it: Variant) => (it.type === 'choice' ? it.choices.has(node.json) : it.type === node.type);
      const own = shape.variants.filter(isFor);
      const tried = (own.length > 0 ? own : FALLBACK_VARIANTS.filter(isFor)).map((it) => fit(it, node));
      const { entry, misfit } = tried.reduce((best, it) => (it.misfit < best.misfit ? it : best));
      known.set(shape, { entry, misfit: misfit + (own.length > 0 ? 0 : COST.stray) });
    }
    return known.get(shape) as Fit;
  }

  function fit(variant: Variant, node: Node): Fit {
    const entry: Entry = { variant: variant.label };
    let misfit = 0;
    const inner = (shape: Shape, child: Node) => {
      const best = bestFit(shape, child);
      misfit += best.misfit;
      return best.entry;
    };
    if (variant.type === 'choice') entry.choice = node.json;
    else if (node.items) entry.items = node.items.map((it, index) => inner(shapeOfItem(shapes, variant, index), it));
    else if (node.members) {
      const { listed, required, others } = membersOf(shapes, variant);
      const named = node.members.filter(([key]) => listed.has(key));
      entry.fields = mapValues(Object.fromEntries(named), (it, key) => inner(listed.get(key) as Shape, it));
      entry.rows = node.members
        .filter(([key]) => !listed.has(key))
        .map(([key, it]) => ({ key, value: inner(others, it) }));
      const missing = required.size - named.filter(([key]) => required.has(key)).length;
      misfit += missing * COST.missing + entry.rows.length * COST.unlisted;
    } else entry.text = node.text;
    return { entry, misfit };
  }

  return bestFit(shapes.root, parse(text)).entry;
}

/** Why `text` cannot be sent as arguments, if it cannot. */
export function syntaxFault(text: string): string | undefined {
  try {
    return isObject(JSON.parse(text)) ? undefined : 'The arguments must be a JSON object.';
  } catch (error) {
    return `This is not JSON: ${(error as Error).message}`;
  }
}

function parse(text: string): Node {
  const fault = syntaxFault(text);
  if (fault) throw new Error(fault);
  // A number becomes a string, and the first character of each string says which it was.
  const marked = replaceTokens(text, (token, start, end) => {
    if (token === 'number') return `"n${text.slice(start, end)}"`;
    return token === 'string' ? `"s${text.slice(start + 1, end)}` : undefined;
  });
  let values = 0;

  function nodeOf(value: unknown, depth: number): Node {
    if (++values > MAX_VALUES || depth > MAX_DEPTH)
      throw new Error(
        `The form shows at most ${count(MAX_VALUES, 'value')}, ${MAX_DEPTH} levels deep. Run this as JSON.`,
      );
    if (Array.isArray(value)) {
      const items = value.map((it) => nodeOf(it, depth + 1));
      return { type: 'array', items, json: `[${items.map((it) => it.json).join()}]` };
    }
    if (isObject(value)) {
      const members = Object.entries(value).map(([key, it]): [string, Node] => [key.slice(1), nodeOf(it, depth + 1)]);
      const sorted = members.toSorted(([a], [b]) => (a < b ? -1 : 1));
      return {
        type: 'object',
        members,
        json: `{${sorted.map(([key, it]) => `${JSON.stringify(key)}:${it.json}`).join()}}`,
      };
    }
    if (typeof value !== 'string') return { type: 'choice', json: canonicalJson(value) };
    const text = value.slice(1);
    return value[0] === 'n'
      ? { type: 'number', text, json: text }
      : { type: 'string', text, json: JSON.stringify(text) };
  }

  return nodeOf(JSON.parse(marked), 0);
}
