import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { mapValues } from '../../base/json.js';
import { docComment, typeName } from '../../base/typescript.js';
import { claimName } from '../../base/words.js';
import { claimOf } from '../../catalog/claims.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { Defaults } from '../../schema/defaults.js';
import { LOCAL, mapRefs, type Resolve, reachableRefs, resolver, SHARED } from '../../schema/references.js';
import type { Schema, SchemaObject, Schemas } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { walkSchema } from '../../schema/walk.js';
import { render } from './templates.js';
import { typeSchemaOf } from './type-schemas.js';

/** Names that the template declares or relies on. */
const RESERVED = [
  ...'Tools ToolName Input Output Handler Scope Services ServicesOf Context WithContent Promise Array'.split(' '),
  ...'CallableBy CallToolOf CallProjectTool'.split(' '),
];
/** The library's time grows faster than its input, so it is given a few types at a time. */
const BATCH = 50;
const PRINTING = {
  bannerComment: '',
  format: false,
  additionalProperties: false,
  // These schemas hold no references, so there is none to search for.
  $refOptions: { resolve: { external: false }, dereference: { excludedPathMatcher: () => true } },
};

export async function emitTypes(catalog: Catalog, hasSetup: boolean): Promise<string> {
  const types = new TypeTable(catalog);
  const tools = catalog.tools.map((tool) => ({ ...tool, types: types.addTool(tool) }));
  const declarations = await print(types.finish());
  const apis = Object.entries(catalog.apis ?? {}).flatMap(([name, { baseUrl }]) => (baseUrl ? name : []));
  return render('types.ts', { hasSetup, scopes: Object.keys(catalog.scopes), apis, tools, declarations });
}

/** Names each schema that needs a type. One with defaults has a second type, for after they are filled in. */
class TypeTable {
  readonly #taken = new Set(RESERVED);
  readonly #queue: { name: string; type: () => JSONSchema }[] = [];
  readonly #leaves = new Map<string, JSONSchema>();
  readonly #sharedNames = new Map<string, string>();

  constructor(private readonly catalog: Catalog) {}

  addTool(tool: Tool) {
    const base = typeName(tool.name);
    const bound = boundOf(tool);
    const received = bound ? withBound(tool.input, bound) : tool.input;
    const shared = this.catalog.schemas;
    const filled = [tool.input, ...(bound ? [bound] : [])].filter((it) => hasDefaults(it, resolver(it, shared)));
    const uncertain = filled.flatMap((it) => [
      ...new Defaults(new Validator(it, { shared, exactIntegers: true })).uncertain,
    ]);
    const declareInput = this.#declarer(received, base, new Set(uncertain));
    const input = declareInput(`${base}Input`, received, true);
    const differs = bound || filled.length > 0;
    return {
      input,
      arguments: differs ? declareInput(`${base}Arguments`, tool.input, false) : input,
      output: tool.output
        ? this.#declarer(tool.output, `${base}Output`)(`${base}Output`, tool.output, false)
        : 'unknown',
    };
  }

  finish(): [string, JSONSchema][] {
    const types: [string, JSONSchema][] = [];
    for (const { name, type } of this.#queue) types.push([name, type()]);
    return types;
  }

  /** Makes the function that declares types for `root` and for what it refers to. */
  #declarer(root: SchemaObject, prefix: string, uncertain = new Set<Schema | undefined>()) {
    const resolve = resolver(root, this.catalog.schemas);
    const localNames = new Map<string, string>();
    const declare = (wanted: string, schema: Schema | undefined, filled: boolean): string => {
      const name = claimName(wanted, this.#taken);
      const context = { resolve, nameOf, uncertain: filled ? uncertain : undefined, leaves: this.#leaves };
      this.#queue.push({ name, type: () => typeSchemaOf(schema, context) });
      return name;
    };
    const nameOf = (ref: string, isFilled: boolean): string => {
      const filled = isFilled && hasDefaults({ $ref: ref }, resolve);
      // Which defaults of a shared schema are certain depends on where a tool uses it.
      const isOwn = filled && uncertain.size > 0 && leadsTo({ $ref: ref }, resolve, (it) => uncertain.has(it));
      const [names, start] = ref.startsWith(SHARED) && !isOwn ? [this.#sharedNames, ''] : [localNames, prefix];
      const key = `${filled} ${ref}`;
      const wanted = start + typeName(ref.slice(ref.lastIndexOf('/'))) + (filled ? 'WithDefaults' : '');
      const name = names.get(key) ?? declare(wanted, resolve(ref), filled);
      names.set(key, name);
      return name;
    };
    return declare;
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
  let found = false;
  for (const unit of [schema, ...[...reachableRefs(schema, resolve)].map(resolve)]) {
    walkSchema(unit, (node) => {
      found ||= test(node);
    });
  }
  return found;
}

/** Each batch is printed as the properties of one interface, which keeps the names exactly as they were chosen. */
async function print(types: [string, JSONSchema][]): Promise<string> {
  const printed: string[] = [];
  for (let start = 0; start < types.length; start += BATCH) {
    const properties = Object.fromEntries(types.slice(start, start + BATCH));
    const batch = {
      type: 'object',
      properties,
      required: Object.keys(properties),
      additionalProperties: false,
    } as const;
    const text = await compile(batch, 'Batch', PRINTING);
    printed.push(layOut(text.trim().split('\n').slice(1, -1)));
  }
  return printed.join('');
}

/** Indents the library's unformatted lines, and makes each outermost property a declaration. Prettier triples the time. */
function layOut(lines: string[]): string {
  let text = '';
  let depth = 0;
  let comment: string[] | undefined;
  for (const line of lines) {
    if (comment && line === ' */') {
      text += `${docComment(comment, '  '.repeat(depth))}\n`;
      comment = undefined;
    } else if (comment) comment.push(line.slice(3));
    else if (line === '/**') comment = [];
    else if (line !== '') {
      const isFirst = depth === 0;
      if (line.startsWith('}')) depth--;
      const member = line.replace(/^([\w$]+\??: )\(([^()]*)\)$/, '$1$2');
      text += '  '.repeat(depth) + (isFirst ? `export type ${member.replace(': ', ' = ')}` : member);
      if (line.endsWith('{')) depth++;
      text += line.endsWith('{') ? '\n' : depth === 0 ? ';\n\n' : ';\n';
    }
  }
  return text;
}
