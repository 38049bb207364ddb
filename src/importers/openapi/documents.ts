import { isObject, type JsonObject, parsePointer, valueAt } from '../../catalog/json.js';
import { SetupError } from '../../catalog/setup-error.js';
import { show } from '../../catalog/words.js';
import { type ImportContext, Unimportable } from '../imported.js';

const MOST_FILES = 5000;

/** An OpenAPI description, in one file or several. A reference is followed only when needed, so a broken one harms little. */
export class Documents {
  /** Each other file's content, or why it cannot be had. */
  readonly #others = new Map<string, unknown>();

  private constructor(readonly root: JsonObject) {}

  static async load(context: ImportContext): Promise<Documents> {
    const start = context.isUrl ? new URL(context.source).href : context.locate(encodeURI(context.source), 'here');
    const root = context.parse(await context.readText(start), context.source);
    const documents = new Documents(checkVersion(root, context.source));
    const queue: [location: string, value: unknown][] = [[start, root]];
    for (const [from, value] of queue) {
      for (const holder of referrers(value)) {
        const [file = '', pointer = ''] = holder.$ref.split('#');
        if (file === '' && from === start) continue;
        const location = file === '' ? from : attempt(() => context.locate(file, from), file);
        // From here on a reference names its file in full, and the first file not at all.
        holder.$ref = `${location === start ? '' : location.replaceAll('#', '%23')}#${pointer}`;
        const key = location.replaceAll('#', '%23');
        if (location === start || documents.#others.has(key) || documents.#others.size > MOST_FILES) continue;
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
    const [file = '', pointer = ''] = ref.split('#');
    const document = file === '' ? this.root : this.#others.get(file);
    if (document instanceof Error) throw new Unimportable(document.message);
    const found = /^(\/|$)/.test(pointer)
      ? valueAt(document, parsePointer(attempt(() => decodeURIComponent(pointer), pointer)))
      : undefined;
    if (found === undefined || found === null) throw new Unimportable(`the $ref ${show(ref)} points at nothing`);
    return found;
  }

  /** The object that a value is or refers to, with what stands beside the reference. */
  follow(value: unknown): JsonObject {
    const seen = new Set<string>();
    let node = isObject(value) ? value : {};
    while (typeof node.$ref === 'string') {
      const { $ref, ...beside } = node;
      if (seen.has($ref)) throw new Unimportable(`the $ref ${show($ref)} leads back to itself`);
      seen.add($ref);
      node = { ...[this.target($ref)].find(isObject), ...beside };
    }
    return node;
  }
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
  if (!/^(2(\.0)?|3(\.[01](\.\d+\S*)?)?)$/.test(String(version))) {
    throw new SetupError(
      `${source} is OpenAPI ${version}, and toolc reads Swagger 2.0 and OpenAPI 3.0 and 3.1. Convert it to one of those.`,
    );
  }
  return root;
}
