import { isObject, parsePointer, setOwn, valueAt } from '../base/json.js';
import { type Place, within } from '../base/place.js';
import { claimName, show, suggest } from '../base/words.js';
import { LOCAL, SHARED } from './references.js';
import { isSchemaObject, type Schema, type SchemaObject, type Schemas } from './schema.js';
import { mapSubschemas } from './walk.js';

/** A value in a file, with the address that references inside it are relative to. */
interface Target {
  value: unknown;
  place: Place;
  base: string;
}

/** Gives a file's content by its path in the project, or says why it cannot. */
export type ReadFile = (file: string) => { value: unknown } | { failure: string };

/** Is told of each reference that leads nowhere. */
export type OnBroken = (at: Place, ref: string, reason: string, hint: string) => void;

/** How a shared schema came by its name. */
export interface Naming {
  name: string;
  /** The name before a number was added to make it unique. */
  wanted: string;
  /** Where it was written, as JSON. */
  key: string;
}

/** Files are addressed below this made-up folder, so that a path that climbs out of the project can be told. */
const PROJECT = 'file:///.../';
const DEFINITION_KEYWORDS = ['$defs', 'definitions'];

/**
 * Brings every `$ref` into one of two forms: `#/$defs/<name>`, in the root of the schema itself, or
 * `#/schemas/<name>`, for what another file holds. Nothing after it needs to know of files, pointers, `$id` or anchors.
 */
export class Bundler {
  readonly shared: Schemas = {};
  /** Each shared schema, in the order in which it was first referred to. */
  readonly namings: Naming[] = [];
  /** The name in each reference to a shared schema, in turn. */
  readonly uses: string[] = [];
  readonly #places = new WeakMap<SchemaObject, Place>();
  /** Adopted schemas, whose places are seldom asked for and so have not been noted yet. */
  readonly #unplaced: Naming[] = [];
  readonly #sharedNames = new Map<string, string>();
  readonly #taken = new Set<string>(['__proto__']);
  readonly #files = new Map<string, Map<string, Target>>();

  /** `inspect` sees each schema as it was written, once, before it is rewritten. */
  constructor(
    private readonly onBroken: OnBroken,
    private readonly readFile: ReadFile = () => ({ failure: 'names a file, and none can be read here' }),
    private readonly inspect: (written: unknown, place: Place) => void = () => {},
  ) {}

  /** Where a bundled schema object was written. */
  placeOf(node: SchemaObject): Place | undefined {
    const note = (schema: Schema, place: Place): Schema => {
      if (!isSchemaObject(schema)) return schema;
      this.#places.set(schema, place);
      return mapSubschemas(schema, (child, steps) => note(child, within(place, ...steps)));
    };
    if (!this.#places.has(node))
      for (const { name, key } of this.#unplaced.splice(0)) note(this.shared[name] as Schema, JSON.parse(key));
    return this.#places.get(node);
  }

  /** Takes over shared schemas from an earlier run, if bundling them now would give each the name that it had. */
  adopt(namings: readonly Naming[], schemas: Schemas): boolean {
    const claimed = namings.map(({ wanted }) => claimName(wanted, this.#taken));
    if (namings.some(({ name, key }, index) => claimed[index] !== name || this.#sharedNames.has(key))) {
      for (const name of claimed) this.#taken.delete(name);
      return false;
    }
    for (const naming of namings) {
      this.#sharedNames.set(naming.key, naming.name);
      this.namings.push(naming);
      this.#unplaced.push(naming);
      setOwn(this.shared, naming.name, schemas[naming.name] as Schema);
    }
    return true;
  }

  bundle(written: SchemaObject, place: Place): SchemaObject {
    const root = { value: written, place, base: addressOf(place.file) };
    const local = indexOf(root);
    const names = new Map<string, string>();
    const taken = new Set<string>(['__proto__']);
    const queue: { name: string; target: Target; into: Schemas }[] = [];
    const $defs: Schemas = {};

    const define = (target: Target, isLocal: boolean): string => {
      const known = isLocal ? names : this.#sharedNames;
      const key = JSON.stringify(target.place);
      let name = known.get(key);
      if (name === undefined) {
        const wanted = nameFor(target.place, place);
        name = claimName(wanted, isLocal ? taken : this.#taken);
        known.set(key, name);
        queue.push({ name, target, into: isLocal ? $defs : this.shared });
        if (!isLocal) this.namings.push({ name, wanted, key });
      }
      if (!isLocal) this.uses.push(name);
      return (isLocal ? LOCAL : SHARED) + name;
    };

    const rewrite = ({ value, place, base: outer }: Target, own: Map<string, Target> | undefined): Schema => {
      if (!isSchemaObject(value)) return value as Schema;
      const base = baseOf(value, outer);
      const { $id, $anchor, $defs, definitions, ...rest } = value;
      const node = mapSubschemas(rest, (child, steps) =>
        rewrite({ value: child, place: within(place, ...steps), base }, own),
      );
      this.#places.set(node, place);
      const found = typeof node.$ref === 'string' && this.#find(node.$ref, base, own, within(place, '$ref'));
      if (found) node.$ref = define(found.target, found.isLocal);
      else delete node.$ref;
      return node;
    };

    this.inspect(written, place);
    for (const keyword of DEFINITION_KEYWORDS) {
      const base = baseOf(written, root.base);
      for (const [name, value] of Object.entries(isObject(written[keyword]) ? written[keyword] : {})) {
        define({ value, base, place: within(place, keyword, name) }, true);
      }
    }
    const bundled = rewrite(root, local) as SchemaObject;
    // A queue and not recursion: a chain of references may be longer than the stack is deep.
    for (const { name, target, into } of queue) {
      if (into === this.shared) this.inspect(target.value, target.place);
      const schema = rewrite(target, into === $defs ? local : undefined);
      const anchor = valueAt(target.value, ['$anchor']);
      // Nothing refers to an anchor any more, but a tool's own is shown to clients as it was written.
      if (into === $defs && anchor && isSchemaObject(schema)) schema.$anchor = anchor;
      setOwn(into, name, schema);
    }
    if (Object.keys($defs).length > 0) bundled.$defs = $defs;
    return bundled;
  }

  #find(ref: string, base: string, own: Map<string, Target> | undefined, at: Place) {
    const broken = (reason: string, hint: string) => void this.onBroken(at, ref, reason, hint);
    const address = splitAddress(ref, base);
    if (!address) return broken('is not a valid address', 'Write it like "#/$defs/Name" or "../_schemas.yaml#/Name".');
    const { document, fragment, file } = address;

    let index = own;
    const isLocal = own?.has(document) ?? false;
    if (!isLocal) {
      if (file === undefined) return broken('leaves the project', 'Copy the schema into a file inside the project.');
      const read = this.readFile(file);
      if ('failure' in read) return broken(read.failure, 'A path is relative to the file that holds the $ref.');
      index = this.#files.get(file) ?? indexOf({ value: read.value, place: { file, path: [] }, base: document }, true);
      this.#files.set(file, index);
    }

    const isPointer = fragment === '' || fragment.startsWith('/');
    let target = index?.get(isPointer ? document : `${document}#${fragment}`);
    if (!target) return broken('names an anchor that does not exist', 'A pointer starts with "#/".');
    for (const key of isPointer ? parsePointer(fragment) : []) {
      const holder: unknown = target.value;
      const value = valueAt(holder, [key]);
      if (value === undefined)
        return broken(`finds no ${show(key)}`, suggest(key, Object.keys(isObject(holder) ? holder : {})));
      target = { value, place: within(target.place, key), base: baseOf(holder, target.base) };
    }
    if (isSchemaObject(target.value) || typeof target.value === 'boolean') return { target, isLocal };
    return broken('points at something that is not a schema', 'Point at the mapping that holds "type".');
  }
}

function addressOf(file: string): string {
  return PROJECT + file.split('/').map(encodeURIComponent).join('/');
}

function splitAddress(ref: string, base: string) {
  try {
    const url = new URL(ref, base);
    const fragment = decodeURIComponent(url.hash.slice(1));
    const address = url.href.replace(/#.*/, '');
    if (!address.startsWith(PROJECT)) return { document: address, fragment };
    const file = decodeURIComponent(address.slice(PROJECT.length));
    return { document: addressOf(file), fragment, file };
  } catch {
    return undefined;
  }
}

function baseOf(node: unknown, outer: string): string {
  const id = valueAt(node, ['$id']);
  return (typeof id === 'string' && splitAddress(id, outer)?.document) || outer;
}

/** The addresses that a schema answers to: its file's, and those of each `$id` and `$anchor` in it. */
function indexOf(root: Target, isWholeFile = false): Map<string, Target> {
  const index = new Map([[root.base, root]]);
  const scan = (target: Target): Schema => {
    const { value, place } = target;
    if (!isSchemaObject(value)) return true;
    const base = baseOf(value, target.base);
    if (base !== target.base) index.set(base, target);
    if (typeof value.$anchor === 'string') index.set(`${base}#${value.$anchor}`, target);
    return mapSubschemas(value, (child, steps) => scan({ value: child, place: within(place, ...steps), base }));
  };
  scan(root);
  // A shared file is most often a mapping from names to schemas, and not a schema itself.
  for (const [name, value] of isWholeFile && isObject(root.value) ? Object.entries(root.value) : []) {
    scan({ value, place: within(root.place, name), base: root.base });
  }
  return index;
}

/** A name that is safe in a pointer, an OpenAPI component and a URL, and says where the schema came from. */
function nameFor({ file, path }: Place, root: Place): string {
  const isRoot = file === root.file && path.length === root.path.length;
  const name = isRoot ? 'Root' : String(path.at(-1) ?? file.replace(/^.*\/_?|\.\w+$/g, ''));
  return name.replace(/[^\w.-]+/g, '_') || 'Schema';
}
