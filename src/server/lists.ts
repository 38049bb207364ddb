import { LRUCache } from 'lru-cache';
import { Failure } from '../catalog/failures.js';
import { getOwn } from '../catalog/json.js';
import { type Catalog, EXPORT_NAMES } from '../catalog/model.js';
import { listOf, show } from '../catalog/words.js';
import { EXPORTS, exportTools, type Format } from '../dialects/exports.js';
import { openApiDocument } from '../dialects/openapi.js';
import type { Grant } from '../runtime/gate.js';
import { listTools, visibleTools } from '../runtime/listing.js';

const ALIASES: Record<string, string> = { hermes: 'openai', functions: 'openai' };
const FORMATS = [...EXPORT_NAMES.filter((name) => !name.endsWith('-strict')), ...Object.keys(ALIASES)];

export interface ListQuery {
  format: Format;
  toolsets: string[];
}

/** On the MCP route the items are always MCP's, and `format` chooses only the dialect of their schemas. */
export function parseListQuery(query: string, route: 'rest' | 'mcp'): ListQuery | Failure {
  const parameters = new URLSearchParams(query);
  const refuse = (message: string) => new Failure('bad_request', message);
  const wanted = parameters.get('format') || (route === 'mcp' ? 'mcp' : 'ayinbox');
  if (!FORMATS.includes(wanted)) return refuse(`There is no format ${show(wanted)}. Use ${listOf(FORMATS, 'or')}.`);
  const strict = parameters.get('strict')?.toLowerCase() ?? 'false';
  if (strict !== 'true' && strict !== 'false') return refuse('strict must be true or false.');
  const format = getOwn(EXPORTS, (ALIASES[wanted] ?? wanted) + (strict === 'true' ? '-strict' : ''));
  if (!format)
    return refuse(`The format ${wanted} has no strict mode. Use format=openai, openai-responses or anthropic.`);
  const toolsets = parameters.getAll('toolsets').flatMap((names) => names.split(',').map((name) => name.trim()));
  return {
    format: route === 'mcp' ? { ...format, item: 'mcp' } : format,
    toolsets: [...new Set(toolsets.filter(Boolean))].sort(),
  };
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
    return this.#remember(caller, ['openapi', basePath], () => ({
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
