import { isObject, type JsonObject, setOwn } from '../../base/json.js';
import { show } from '../../base/words.js';
import { namesIn } from '../../schema/normal-form/objects.js';
import { isAnything, type ObjectForm, type Property, type Shape, type Slot } from '../../schema/normal-form/shape.js';
import { LOCAL, reachableRefs } from '../../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject, type Schemas } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';
import { chooseForm } from '../choose-form.js';
import { refusesKey } from '../providers/index.js';
import type { Rules } from '../rules/rules.js';
import { nodeViolations, refusedCycles, rootViolations } from '../rules/violations.js';
import type { Source } from '../source.js';
import { assemble, use, type WireNode } from './assemble.js';
import type { Wire } from './fit.js';
import { type Branch, constrained, scalarBranch, sketchTerms } from './words.js';

/** A chain of required values longer than this describes no arguments that would be let in. */
const MAX_CHAIN_LENGTH = 200;

/** The wire for a provider outside strict mode. Whatever part of the schema it takes is left as it was written. */
export function relaxedWire(source: Source, rules: Rules): Wire {
  const isTaken = acceptance(source.schema, rules);
  const { $defs = {}, ...body } = source.schema;
  if (rootViolations(body, rules).length === 0 && [body, ...Object.values($defs)].every(isTaken)) {
    return { schema: source.schema, notices: [], subjects: [], encode: (value) => value };
  }
  const writer = new RelaxedWriter(source, rules, isTaken);
  const root = source.described(writer.write());
  const keptRefs = [...reachableRefs({ allOf: writer.kept }, source.resolve)];
  const keptDefs = Object.fromEntries(keptRefs.map((ref) => [ref.slice(LOCAL.length), source.resolve(ref)])) as Schemas;
  const { schema, notices, subjects } = assemble(root, rules, keptDefs);
  return {
    schema,
    notices: [...notices],
    subjects: [...subjects],
    encode: (value) => writer.renameIn(source.normal.root, value),
  };
}

/** Makes the test of whether a provider takes a part of `root` as it is, with all that the part refers to. */
function acceptance(root: SchemaObject, rules: Rules): (schema: Schema) => boolean {
  const refused = refusedCycles(root, rules);
  let known = new WeakMap<SchemaObject, boolean>();
  const isTaken = (schema: Schema): boolean => {
    if (!isSchemaObject(schema)) return true;
    let taken = known.get(schema);
    if (taken !== undefined) return taken;
    taken =
      !refused.has(schema.$ref ?? '') &&
      nodeViolations(schema, rules).length === 0 &&
      !namesIn(schema).some((name) => refusesKey(rules, name));
    mapSubschemas(schema, (child) => {
      taken &&= isTaken(child);
      return child;
    });
    known.set(schema, taken);
    return taken;
  };
  for (let size = -1; size !== refused.size; known = new WeakMap()) {
    size = refused.size;
    for (const [name, definition] of Object.entries(root.$defs ?? {}).reverse()) {
      if (!isTaken(definition) || (rules.noBooleanSchemas && typeof definition === 'boolean'))
        refused.add(LOCAL + name);
    }
  }
  return isTaken;
}

class RelaxedWriter {
  /** The parts of the source that are on the wire as they were written. */
  readonly kept: Schema[] = [];
  readonly #nodes = new Map<Shape, WireNode>();
  readonly #written = new Set<WireNode>();
  /** The shapes that lead to the one being written through no optional property. */
  readonly #chain = new Set<Shape>();

  constructor(
    private readonly source: Source,
    private readonly rules: Rules,
    private readonly isTaken: (schema: Schema) => boolean,
  ) {}

  write(): Branch {
    const root = this.#object(this.source.normal.root);
    for (const node of this.#nodes.values()) this.#fill(node);
    return { ...root, properties: root.properties ?? {} };
  }

  renameIn(form: ObjectForm, value: JsonObject): JsonObject {
    const renamed: JsonObject = {};
    for (const key of Object.keys(value)) {
      const property = form.properties.get(key);
      setOwn(renamed, property ? this.#keyOf(key) : key, this.#rename((property ?? form.others)?.shape, value[key]));
    }
    return renamed;
  }

  #rename(shape: Shape | undefined, value: unknown): unknown {
    if (shape && Array.isArray(value)) {
      return value.map((item, index) =>
        this.#rename((shape.list?.items ?? shape.tuple?.positions[index] ?? shape.tuple?.rest)?.shape, item),
      );
    }
    const form = shape && isObject(value) ? chooseForm(shape, value, this.source.spelling) : undefined;
    return form ? this.renameIn(form, value as JsonObject) : value;
  }

  #keyOf(name: string): string {
    return refusesKey(this.rules, name) ? this.source.spelling.keyFor(name, 'key') : name;
  }

  #slot(slot: Slot & Partial<Property>, { isOptional = false, hints = [] as string[] } = {}): Schema {
    const { shape, source, isLoose } = slot;
    if (isSchemaObject(source) && !isLoose && hints.length === 0 && this.isTaken(source)) {
      this.kept.push(source);
      return source;
    }
    const mustRecur = this.rules.refusedCycles === 'required' && !isOptional;
    if (mustRecur && (this.#chain.has(shape) || this.#chain.size > MAX_CHAIN_LENGTH)) {
      return use({
        ...slot,
        hints,
        node: { shape, branches: [{ unenforced: ['Has the same form as the value that holds it.'] }] },
      });
    }
    const node = this.#nodes.get(shape) ?? { shape, branches: [] };
    this.#nodes.set(shape, node);
    if (mustRecur) this.#fill(node);
    return use({ ...slot, node, hints, also: isLoose ? [{}] : [], isPlain: true });
  }

  #fill(node: WireNode): void {
    if (this.#written.has(node)) return;
    this.#written.add(node);
    const { shape } = node;
    const { list, tuple } = shape;
    const { rules, source } = this;
    this.#chain.add(shape);
    const arrays: Branch[] = [];
    if (list) arrays.push(constrained({ type: 'array', items: this.#slot(list.items) }, list, rules, source.resolve));
    if (tuple) {
      const rest = tuple.rest ? { items: this.#slot(tuple.rest) } : { items: {}, maxItems: tuple.positions.length };
      const constraints = tuple.constraints.filter(
        ([keyword, value]) => keyword !== 'maxItems' || value !== rest.maxItems,
      );
      arrays.push(
        constrained(
          { type: 'array', prefixItems: tuple.positions.map((it) => this.#slot(it)), ...rest },
          { ...tuple, constraints },
          rules,
          source.resolve,
        ),
      );
    }
    const scalars = shape.scalars.map((form) => scalarBranch(form, rules, source.resolve));
    const branches = [
      ...scalars,
      ...shape.objects.map((form) => this.#object(form)),
      ...arrays,
      ...this.#opaque(shape),
    ];
    node.branches = branches.length > 0 ? branches : [{ type: 'null', description: 'No value is valid here.' }];
    this.#chain.delete(shape);
  }

  #opaque(shape: Shape): Branch[] {
    const isFree = shape.terms.some((term) =>
      term.every((it) => Object.keys(it).every((key) => /^(type|title|description|default)$/.test(key))),
    );
    const unenforced = isFree ? [] : [`Must match ${sketchTerms(shape.terms, this.source.resolve)}.`];
    if (isAnything(shape)) return [{ unenforced }];
    const isAlone = shape.objects.length === 0 && !shape.list && !shape.tuple;
    return [...shape.opaque].map((type, index) => ({
      type,
      ...(type === 'array' && { items: {} }),
      ...(index === 0 && isAlone && { unenforced }),
    }));
  }

  #object(form: ObjectForm): Branch {
    const properties: Schemas = {};
    for (const [name, property] of form.properties) {
      const key = this.#keyOf(name);
      setOwn(
        properties,
        key,
        this.#slot(property, {
          isOptional: !property.isRequired,
          hints: key === name ? [] : [`This is ${show(name)}.`],
        }),
      );
    }
    const required = [...form.properties].filter(([, it]) => it.isRequired).map(([name]) => this.#keyOf(name));
    const { others } = form;
    const base: SchemaObject = {
      type: 'object',
      ...(form.properties.size > 0 && { properties }),
      ...(required.length > 0 && { required }),
      ...(form.isClosed && { additionalProperties: false }),
      ...(others && { additionalProperties: others.isLoose || isAnything(others.shape) || this.#slot(others) }),
    };
    return constrained(base, form, this.rules, this.source.resolve);
  }
}
