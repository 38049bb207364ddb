import type { Path } from '../../base/json.js';
import { claimName, shorten } from '../../base/words.js';
import type { Shape, Slot } from '../../schema/normal-form/shape.js';
import { LOCAL } from '../../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject, type Schemas } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';
import type { Rules } from '../rules/rules.js';
import { refusalOf } from '../rules/violations.js';
import type { Branch } from './words.js';

/** A shape as one dialect writes it: a union of branches. */
export interface WireNode {
  shape: Shape;
  branches: Branch[];
}

interface Use extends Pick<Slot, 'title' | 'description' | 'default'> {
  node: WireNode;
  /** Further branches here alone, such as a null that stands for "left out". */
  also?: SchemaObject[];
  /** How to write the value here. */
  hints?: string[];
  /** Whether the value is written as it is, so that its default can stand as a keyword. */
  isPlain?: boolean;
}

const USE = Symbol('use');
const MAX_INLINE_DEPTH = 30;

/** Stands in a branch where a node is used, until it is known whether that node is written in place or once in `$defs`. */
export function use(details: Use): SchemaObject {
  return { [USE]: details };
}

function useIn(schema: Schema): Use | undefined {
  return (schema as { [USE]?: Use })[USE];
}

export interface Assembly {
  schema: SchemaObject;
  notices: Set<string>;
  subjects: Set<string>;
  /** The argument that each branch describes. */
  places: WeakMap<SchemaObject, string>;
}

export function sentences(...texts: (string | undefined | false)[]): string | undefined {
  const given = [...new Set(texts.filter(Boolean) as string[])];
  return (
    given
      .map((text, index) => (index < given.length - 1 ? text.trimEnd().replace(/([^.!?:])$/, '$1.') : text))
      .join(' ') || undefined
  );
}

export function notice(place: string, words: string): string {
  return `${place || 'the arguments'}: ${shorten(words, 200)}`;
}

/** Writes out a root branch. `$defs` are those of the source that parts kept as they were still refer to. */
export function assemble(root: Branch, rules: Rules, $defs: Schemas = {}): Assembly {
  const uses = countUses(root);
  const taken = new Set(Object.keys($defs));
  const defined = new Map<WireNode, { name: string; place: string }>();
  const assembly = {
    notices: new Set<string>(),
    subjects: new Set<string>(),
    places: new WeakMap<SchemaObject, string>(),
  };

  function writeBranch(
    { unenforced = [], unenforcedKeywords, ...branch }: Branch,
    place: string,
    depth: number,
  ): SchemaObject {
    for (const words of unenforced) assembly.notices.add(notice(place, words));
    if (unenforced.length > 0)
      for (const it of unenforcedKeywords ?? [`the form of ${place || 'the arguments'}`]) assembly.subjects.add(it);
    const written = mapSubschemas(branch, (child, steps) => {
      const used = useIn(child);
      if (used) return writeUse(used, placeBelow(place, steps), depth + 1);
      return isSchemaObject(child) ? writeBranch(child, placeBelow(place, steps), depth) : child;
    });
    if (unenforced.length > 0) written.description = sentences(branch.description, ...unenforced);
    assembly.places.set(written, place);
    return written;
  }

  function writeUse(
    { node, also = [], hints = [], isPlain, ...slot }: Use,
    place: string,
    depth: number,
  ): SchemaObject {
    const isSmall = node.branches.every(
      (it) => !it.properties && !it.items && !it.additionalProperties && (it.enum?.length ?? 0) <= 8,
    );
    const isInline = isSmall || (uses.get(node) === 1 && depth < MAX_INLINE_DEPTH);
    if (!isInline && !defined.has(node))
      defined.set(node, { name: claimName(node.shape.name ?? 'Value', taken), place });
    const own = isInline
      ? node.branches.map((it) => writeBranch(it, place, depth))
      : [{ $ref: LOCAL + defined.get(node)?.name }];

    const exclusive = node.shape.isExclusive && 'Must fit exactly one of its forms.';
    if (exclusive) {
      assembly.notices.add(notice(place, exclusive));
      assembly.subjects.add('oneOf');
    }
    const hasDefault = slot.default !== undefined;
    const keepsDefault = hasDefault && isPlain && !refusalOf('default', slot.default, rules);
    const defaultInWords = hasDefault && !keepsDefault && `Default: ${shorten(JSON.stringify(slot.default), 200)}.`;
    const isAlone = own.length === 1 && also.length === 0;
    const description = sentences(
      slot.description,
      isAlone && own[0]?.description,
      exclusive,
      defaultInWords,
      ...hints,
    );
    const said = {
      ...(slot.title && { title: slot.title }),
      ...(description && { description }),
      ...(keepsDefault && { default: slot.default }),
    };
    const canJoin = isAlone && (isInline || !rules.bareRefs || Object.keys(said).length === 0);
    return canJoin ? Object.assign(own[0] as SchemaObject, said) : { ...said, anyOf: [...own, ...also] };
  }

  const schema = writeBranch(root, '', 0);
  const definitions = { ...$defs };
  for (const [node, { name, place }] of defined) {
    const branches = node.branches.map((branch) => writeBranch(branch, place, 0));
    definitions[name] = branches.length === 1 ? (branches[0] as Schema) : { anyOf: branches };
  }
  if (Object.keys(definitions).length > 0) schema.$defs = definitions;
  return { schema, ...assembly };
}

function countUses(root: Branch): Map<WireNode, number> {
  const uses = new Map<WireNode, number>();
  const visit = (schema: Schema): Schema => {
    const node = useIn(schema)?.node;
    if (node) uses.set(node, (uses.get(node) ?? 0) + 1);
    return isSchemaObject(schema) ? mapSubschemas(schema, visit) : schema;
  };
  visit(root);
  for (const node of uses.keys()) for (const branch of node.branches) visit(branch);
  return uses;
}

function placeBelow(place: string, [keyword, key]: Path): string {
  if (keyword === 'properties') return place ? `${place}.${key}` : String(key);
  return keyword === 'anyOf' ? place : `${place}[${keyword === 'prefixItems' ? key : ''}]`;
}
