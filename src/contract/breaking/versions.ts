import type { Tool } from '../../catalog/model.js';
import { Reader } from '../../schema/normal-form/readings.js';
import { reachableRefs, resolver, SHARED } from '../../schema/references.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { walkSchema } from '../../schema/walk.js';
import type { Catalogs } from './fields.js';
import { Inclusion } from './inclusion.js';
import type { Side } from './places.js';

const MAX_READING = 5_000_000;

/** Two versions of one schema of a tool. */
export interface SchemaPair {
  tools: [before: Tool, after: Tool];
  side: Side;
  before: SchemaObject;
  after: SchemaObject;
  versions: Versions;
}

/** Two versions of what references lead to, and all that has been worked out about them. */
export class Versions {
  readonly readers: [before: Reader, after: Reader];
  /** Whether the new schema takes all that the old one did. */
  readonly kept: Inclusion;
  /** Whether it takes no more. */
  readonly confined: Inclusion;

  constructor(
    before: Validator,
    after: Validator,
    private readonly sharedNodes: Map<SchemaObject, number>,
  ) {
    this.readers = [new Reader(before.resolve, MAX_READING), new Reader(after.resolve, MAX_READING)];
    this.kept = new Inclusion(before, after);
    this.confined = new Inclusion(after, before);
  }

  /** Names a change to `node`, if other tools may have that node too. */
  siteOf({ side, tools }: SchemaPair, node: SchemaObject | undefined, facts: unknown[]): string | undefined {
    const id = node && this.sharedNodes.get(node);
    if (id !== undefined) return JSON.stringify([side, id, facts]);
    // `pick` copies parts of shared schemas into each tool, where only their text tells that they are one.
    return node && side === 'output' && tools.some(({ pick }) => pick) ? JSON.stringify([node, facts]) : undefined;
  }
}

/** The schemas that may have changed. Those that are the same text cost next to nothing. */
export function changedSchemas(pairs: [Tool, Tool][], { before, after }: Catalogs): SchemaPair[] {
  const isEdited = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
  const edited = Object.entries(before.schemas).filter(([name, it]) => isEdited(it, after.schemas[name]));
  const editedRefs = new Set(edited.map(([name]) => SHARED + name));
  const usesEdited = (schema: SchemaObject) =>
    editedRefs.size > 0 &&
    [...reachableRefs(schema, resolver(schema, before.schemas))].some((it) => editedRefs.has(it));

  const sharedNodes = new Map<SchemaObject, number>();
  for (const { schemas } of [before, after])
    for (const schema of Object.values(schemas))
      walkSchema(schema, (node) => sharedNodes.has(node) || sharedNodes.set(node, sharedNodes.size));
  const versionsOf = (a: SchemaObject, b: SchemaObject) =>
    new Versions(
      new Validator(a, { shared: before.schemas }),
      new Validator(b, { shared: after.schemas }),
      sharedNodes,
    );
  // Without definitions of their own, all tools' references lead to the same places, which are compared once.
  const common = versionsOf({}, {});

  return pairs.flatMap((tools) =>
    (['input', 'output'] as const).flatMap((side) => {
      const [a, b] = [tools[0][side] ?? {}, tools[1][side] ?? {}];
      if (!isEdited(a, b) && !usesEdited(a)) return [];
      return { tools, side, before: a, after: b, versions: a.$defs || b.$defs ? versionsOf(a, b) : common };
    }),
  );
}
