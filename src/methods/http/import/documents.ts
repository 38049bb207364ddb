// swagger-parser validates the OpenAPI that toolc writes, but cannot load what it imports. It refuses OpenAPI 3.2, takes
// a `$ref` in an example for a reference, and gives up a whole description for one file that is missing.
import { posix } from 'node:path';
import { isObject, type JsonObject, mapValues, parsePointer, valueAt } from '../../../base/json.js';
import { SetupError } from '../../../base/setup-error.js';
import { show } from '../../../base/words.js';
import { type ImportContext, ImportError } from '../../../importers/imported.js';
import { isUrl } from '../../../importers/reading.js';

const MAX_FILES = 5000;

/** An OpenAPI description, in one file or several. A reference is followed only when needed, so a broken one harms little. */
export class Documents {
  /** Each other file's content, or why it cannot be had. */
  readonly #others = new Map<string, unknown>();
  readonly #targets = new Map<string, unknown>();

  private constructor(readonly root: JsonObject) {}

  static async load(context: ImportContext): Promise<Documents> {
    const start = context.isUrl ? new URL(context.source).href : context.locate(encodeURI(context.source), 'here');
    const root = context.parse(await context.readText(start), context.source);
    const documents = new Documents(checkVersion(root, context.source));
    const queue: [location: string, value: unknown][] = [[start, root]];
    /** Where each document was found, by the `$self` that references know it by. */
    const selves = new Map<string, string>();
    for (const [from, value] of queue) {
      const self = selfOf(value, from);
      if (self) selves.set(self.href, from);
      const find = (file: string) => {
        const named = self && new URL(file, self);
        return (named && selves.get(named.href)) ?? context.locate(named ? referenceTo(named, self, from) : file, from);
      };
      for (const holder of referrers(value)) {
        const [file = '', pointer = ''] = holder.$ref.split('#');
        if (file === '' && from === start) continue;
        const location = file === '' ? from : attempt(() => find(file), file);
        // From here on a reference names its file in full, and the first file not at all.
        holder.$ref = `${location === start ? '' : location.replaceAll('#', '%23')}#${pointer}`;
        const key = location.replaceAll('#', '%23');
        if (location === start || documents.#others.has(key) || documents.#others.size > MAX_FILES) continue;
        const loaded = await context
          .readText(location)
          .then((text) => context.parse(text, location))
          .catch((error: Error) => error);
        documents.#others.set(key, loaded);
        queue.push([location, loaded]);
      }
    }
    return documents;
  }

  target(ref: string): unknown {
    if (!this.#targets.has(ref)) this.#targets.set(ref, this.#find(ref));
    return this.#targets.get(ref);
  }

  #find(ref: string): unknown {
    const [file = '', pointer = ''] = ref.split('#');
    const document = file === '' ? this.root : this.#others.get(file);
    if (document instanceof Error) throw new ImportError(document.message);
    const found = /^(\/|$)/.test(pointer)
      ? valueAt(document, parsePointer(attempt(() => decodeURIComponent(pointer), pointer)))
      : undefined;
    if (found === undefined || found === null) throw new ImportError(`the $ref ${show(ref)} points at nothing`);
    return found;
  }

  /** The object that a value is or refers to, with what stands beside the reference. */
  follow(value: unknown): JsonObject {
    const seen = new Set<string>();
    let node = isObject(value) ? value : {};
    while (typeof node.$ref === 'string') {
      const { $ref, ...beside } = node;
      if (seen.has($ref)) throw new ImportError(`the $ref ${show($ref)} leads back to itself`);
      seen.add($ref);
      node = { ...[this.target($ref)].find(isObject), ...beside };
    }
    // In OpenAPI 3.2 a media type may be a reference too.
    if (!isObject(node.content) || !Object.values(node.content).some((it) => valueAt(it, ['$ref']))) return node;
    return { ...node, content: mapValues(node.content, (media) => this.follow(media)) };
  }
}

/** The address that an OpenAPI 3.2 document gives itself, and that its references start from. */
function selfOf(document: unknown, from: string): URL | undefined {
  const self = valueAt(document, ['$self']);
  const base = isUrl(from) ? from : 'file:///';
  return typeof self === 'string' && URL.canParse(self, base) ? new URL(self, base) : undefined;
}

/** Files that were saved from one site are taken to lie as they did there. */
function referenceTo(target: URL, self: URL, from: string): string {
  if (isUrl(from) || target.origin !== self.origin) return target.href;
  return posix.relative(posix.dirname(`${self.pathname}_`), target.pathname);
}

export function attempt<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

/** Examples are data, and a `$ref` in one is not followed. */
function referrers(document: unknown): Set<{ $ref: string }> {
  const found = new Set<{ $ref: string }>();
  const visit = (value: unknown, parentKey: string): void => {
    if (typeof value !== 'object' || value === null || value instanceof Error) return;
    if (typeof (value as JsonObject).$ref === 'string') found.add(value as { $ref: string });
    for (const key in value)
      if (parentKey === 'properties' || (key !== 'example' && key !== 'examples'))
        visit((value as JsonObject)[key], key);
  };
  visit(document, '');
  return found;
}

function checkVersion(root: unknown, source: string): JsonObject {
  const version = isObject(root) ? (root.openapi ?? root.swagger) : undefined;
  if (!isObject(root) || version === undefined)
    throw new SetupError(`${source} is not an OpenAPI document: it has neither "openapi" nor "swagger" at its top.`);
  if (!/^(2(\.0)?|3(\.[012](\.\d+\S*)?)?)$/.test(String(version))) {
    throw new SetupError(
      `${source} is OpenAPI ${version}, and toolc reads Swagger 2.0 and OpenAPI 3.0 to 3.2. Convert it to one of those.`,
    );
  }
  return root;
}
