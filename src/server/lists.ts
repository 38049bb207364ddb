import { LRUCache } from 'lru-cache';
import { Failure } from '../catalog/failures.js';
import type { Catalog, ExportName } from '../catalog/model.js';
import { listOf, show } from '../catalog/words.js';
import { exportTools } from '../dialects/exports.js';
import { openApiDocument } from '../dialects/openapi.js';
import type { Grant } from '../runtime/gate.js';
import { listTools, visibleTools } from '../runtime/listing.js';

const FORMATS = new Map<string, ExportName>([
  ['ayinbox', 'ayinbox'],
  ['openai', 'openai'],
  ['hermes', 'openai'],
  ['functions', 'openai'],
  ['mcp', 'mcp'],
]);

export interface ListQuery {
  format: ExportName;
  toolsets: string[];
}

export function parseListQuery(query: string, route: 'rest' | 'mcp'): ListQuery | Failure {
  const parameters = new URLSearchParams(query);
  const wanted = parameters.get('format') || (route === 'mcp' ? 'mcp' : 'ayinbox');
  const format = FORMATS.get(wanted);
  if (!format)
    return new Failure('bad_request', `There is no format ${show(wanted)}. Use ${listOf([...FORMATS.keys()], 'or')}.`);
  const toolsets = parameters.getAll('toolsets').flatMap((names) => names.split(',').map((name) => name.trim()));
  return { format: route === 'mcp' ? 'mcp' : format, toolsets: [...new Set(toolsets.filter(Boolean))].sort() };
}

/** Descriptions of the catalog as a caller may see it. Each is made once for a grant, and then kept as bytes. */
export class Lists {
  readonly #made = new LRUCache<string, Buffer>({
    maxSize: 64 * 1024 * 1024,
    sizeCalculation: (bytes, key) => bytes.length + key.length,
  });

  constructor(private readonly catalog: Catalog) {}

  /** A JSON array of tools. */
  tools(caller: Grant, query: ListQuery): Buffer | Failure {
    return this.#remember(caller, query, () => {
      const tools = listTools(this.catalog, caller, query.toolsets);
      return tools instanceof Failure ? tools : exportTools(tools, this.catalog, query.format);
    });
  }

  openApi(caller: Grant, basePath: string): Buffer | Failure {
    return this.#remember(caller, 'openapi', () => ({
      ...openApiDocument(this.catalog, {
        agent: visibleTools(this.catalog, caller, 'agent'),
        actions: visibleTools(this.catalog, caller, 'actions'),
      }),
      ...(basePath && { servers: [{ url: basePath }] }),
    }));
  }

  #remember({ scopes, limits, canSend }: Grant, what: unknown, make: () => object): Buffer | Failure {
    const key = JSON.stringify([what, scopes, Object.keys(limits), canSend]);
    const known = this.#made.get(key);
    if (known) return known;
    const made = make();
    if (made instanceof Failure) return made;
    const bytes = Buffer.from(JSON.stringify(made));
    this.#made.set(key, bytes);
    return bytes;
  }
}
