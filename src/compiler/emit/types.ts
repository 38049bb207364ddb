import { mapValues } from '../../base/json.js';
import { lazy } from '../../base/lazy.js';
import { typeName } from '../../base/typescript.js';
import { claimName } from '../../base/words.js';
import { claimOf } from '../../catalog/claims.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { Defaults } from '../../schema/defaults.js';
import { LOCAL, mapRefs, type Resolve, resolver, SHARED } from '../../schema/references.js';
import type { Schema, SchemaObject, Schemas } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { walkSchema } from '../../schema/walk.js';
import type { Unchanged } from '../load/reuse.js';
import { declaration } from './declaration.js';
import type { Draft } from './draft.js';
import { render } from './templates.js';
import { typeOf } from './type-of.js';

/** Names that the template declares or relies on. */
const RESERVED = [
  ...'Tools ToolName Input Output Handler Scope Services ServicesOf Context WithContent Promise Array'.split(' '),
  ...'CallableBy CallToolOf CallProjectTool'.split(' '),
];

/** A reference in a declaration, and the name that it was given. */
type Mention = [ref: string, isFilled: boolean, name: string];

/** What a later run needs to name every type again without reading the schemas that have not changed. */
export interface TypeNotes {
  /** By a tool's name. */
  defaults: Record<string, 'none' | 'certain' | 'uncertain'>;
  /** By a declaration's key. */
  mentions: Record<string, Mention[]>;
}

/** Writes `types.ts` into `draft`. */
export function emitTypes(
  catalog: Catalog,
  hasSetup: boolean,
  draft: Draft,
  unchanged: Unchanged,
  last?: TypeNotes,
): TypeNotes {
  const types = new TypeTable(catalog, draft, unchanged, last);
  const tools = catalog.tools.map((tool) => ({ name: tool.name, class: tool.class, types: types.addTool(tool) }));
  const apis = Object.entries(catalog.apis ?? {}).flatMap(([name, { baseUrl }]) => (baseUrl ? name : []));
  // Text from a definition has this character escaped.
  const declarations = '\0';
  const text = render('types.ts', { hasSetup, scopes: Object.keys(catalog.scopes), apis, tools, declarations });
  const [head = '', tail = ''] = text.split(declarations);
  draft.add(head);
  types.write();
  draft.add(tail);
  return types.notes;
}

/** Names each schema that needs a type. One with defaults has a second type, for after they are filled in. */
class TypeTable {
  readonly notes: TypeNotes = { defaults: {}, mentions: {} };
  readonly #taken = new Set(RESERVED);
  /** Writing a declaration adds those that it is the first to mention. */
  readonly #queue: (() => void)[] = [];
  readonly #sharedNames = new Map<string, string>();
  readonly #sharedDefaults = new Map<string, boolean>();

  constructor(
    private readonly catalog: Catalog,
    private readonly draft: Draft,
    private readonly unchanged: Unchanged,
    private readonly last?: TypeNotes,
  ) {}

  addTool(tool: Tool) {
    const base = typeName(tool.name);
    const bound = boundOf(tool);
    const received = bound ? withBound(tool.input, bound) : tool.input;
    const shared = this.catalog.schemas;
    const noted = this.unchanged.tools.has(tool.name) ? this.last?.defaults[tool.name] : undefined;
    const filled = lazy(() =>
      [tool.input, ...(bound ? [bound] : [])].filter((it) => hasDefaults(it, resolver(it, shared))),
    );
    const uncertainOf = (it: SchemaObject) => [
      ...new Defaults(new Validator(it, { shared, exactIntegers: true })).uncertain,
    ];
    const uncertain = new Set(noted && noted !== 'uncertain' ? [] : filled().flatMap(uncertainOf));
    const defaults = noted ?? (uncertain.size > 0 ? 'uncertain' : filled().length > 0 ? 'certain' : 'none');
    this.notes.defaults[tool.name] = defaults;
    const declareInput = this.#declarer(tool, 'input', received, uncertain);
    const input = declareInput(`${base}Input`, received, true);
    return {
      input,
      arguments: bound || defaults !== 'none' ? declareInput(`${base}Arguments`, tool.input, false) : input,
      output: tool.output
        ? this.#declarer(tool, 'output', tool.output)(`${base}Output`, tool.output, false)
        : 'unknown',
    };
  }

  write(): void {
    for (const write of this.#queue) write();
  }

  /** Makes the function that declares types for `root` and for what it refers to. */
  #declarer(tool: Tool, side: 'input' | 'output', root: SchemaObject, uncertain = new Set<Schema | undefined>()) {
    const resolve = resolver(root, this.catalog.schemas);
    const localNames = new Map<string, string>();
    const declare = (
      wanted: string,
      schema: Schema | undefined,
      filled: boolean,
      ref = '',
      isShared = false,
    ): string => {
      const name = claimName(wanted, this.#taken);
      const key = `${name} ${isShared ? '' : `${tool.name} ${side}`} ${filled} ${ref}`;
      const isSame = isShared
        ? this.unchanged.schemas.has(ref.slice(SHARED.length))
        : this.unchanged.tools.has(tool.name);
      this.#queue.push(() => {
        const noted = isSame ? this.last?.mentions[key] : undefined;
        // A change elsewhere may have taken or freed a name that this one mentions.
        const isUnchanged = noted?.every(([ref, isFilled, name]) => nameOf(ref, isFilled) === name) ?? false;
        let mentions = noted ?? [];
        this.draft.addPart(key, isUnchanged, () => {
          mentions = [];
          const mention = (ref: string, isFilled: boolean) => {
            const name = nameOf(ref, isFilled);
            mentions.push([ref, isFilled, name]);
            return name;
          };
          return declaration(
            name,
            typeOf(schema, { resolve, nameOf: mention, uncertain: filled ? uncertain : undefined }),
          );
        });
        this.notes.mentions[key] = mentions;
      });
      return name;
    };
    const nameOf = (ref: string, isFilled: boolean): string => {
      const filled = isFilled && this.#hasDefaults(ref, resolve);
      // Which defaults of a shared schema are certain depends on where a tool uses it.
      const isOwn = filled && uncertain.size > 0 && leadsTo({ $ref: ref }, resolve, (it) => uncertain.has(it));
      const isShared = ref.startsWith(SHARED) && !isOwn;
      const names = isShared ? this.#sharedNames : localNames;
      const key = `${filled} ${ref}`;
      if (!names.has(key)) {
        const prefix = isShared ? '' : typeName(tool.name) + (side === 'output' ? 'Output' : '');
        const wanted = prefix + typeName(ref.slice(ref.lastIndexOf('/'))) + (filled ? 'WithDefaults' : '');
        names.set(key, declare(wanted, resolve(ref), filled, ref, isShared));
      }
      return names.get(key) as string;
    };
    return declare;
  }

  #hasDefaults(ref: string, resolve: Resolve): boolean {
    const found = this.#sharedDefaults.get(ref) ?? hasDefaults({ $ref: ref }, resolve);
    if (ref.startsWith(SHARED)) this.#sharedDefaults.set(ref, found);
    return found;
  }
}

/** The bound arguments, as the properties of one schema. */
function boundOf({ bind }: Tool): SchemaObject | undefined {
  if (!bind) return undefined;
  const $defs: Schemas = {};
  const properties = mapValues(bind, ({ from, schema }, name) => {
    if (typeof from === 'string' ? claimOf(from) === undefined : 'env' in from)
      return { type: schema.type ?? 'string', description: schema.description };
    // Each bound schema brings definitions of its own, whose names another may have too.
    const { $defs: own = {}, ...rest } = mapRefs(schema, (ref) => ref.replace(LOCAL, () => `${LOCAL}${name} `));
    for (const [key, definition] of Object.entries(own)) $defs[`${name} ${key}`] = definition;
    return rest;
  });
  return { properties, $defs };
}

/** The input as the handler gets it. */
function withBound(input: SchemaObject, { properties = {}, $defs }: SchemaObject): SchemaObject {
  const required = [...Object.keys(properties), ...(input.required ?? [])];
  return {
    ...input,
    properties: { ...properties, ...input.properties },
    required,
    $defs: { ...input.$defs, ...$defs },
  };
}

function hasDefaults(schema: Schema, resolve: Resolve): boolean {
  return leadsTo(schema, resolve, (node) => node.default !== undefined);
}

function leadsTo(schema: Schema, resolve: Resolve, test: (node: SchemaObject) => boolean): boolean {
  const units = new Set<Schema | undefined>([schema]);
  let found = false;
  for (const unit of units) {
    walkSchema(unit, (node) => {
      found ||= test(node);
      if (node.$ref !== undefined) units.add(resolve(node.$ref));
    });
    if (found) break;
  }
  return found;
}
