import { LRUCache } from 'lru-cache';
import { Failure } from '../base/failures.js';
import { jsonInSteps, type Steps } from '../base/steps.js';
import { listOf, show } from '../base/words.js';
import type { Catalog } from '../catalog/model.js';
import { FORMAT_NAMES, type Format, formatOf, STRICT_FORMAT_NAMES } from '../dialects/formats.js';
import { exportTools } from '../exports/lists.js';
import { openApiInSteps } from '../exports/openapi.js';
import type { Caller } from '../runtime/caller.js';
import { listTools, visibleTools } from '../runtime/listing.js';
import type { Hooks } from './extension.js';
import type { Tenants } from './tenants.js';

export interface ListQuery {
  format: Format;
  toolsets: string[];
}

/** On the MCP route the items are always MCP's, and `format` chooses only the dialect of their schemas. */
export function parseListQuery(query: string, route: 'rest' | 'mcp'): ListQuery | Failure {
  const parameters = new URLSearchParams(query);
  const refuse = (message: string) => new Failure('bad_request', message);
  const wanted = parameters.get('format') || (route === 'mcp' ? 'mcp' : 'ayinbox');
  if (!FORMAT_NAMES.includes(wanted))
    return refuse(`There is no format ${show(wanted)}. Use ${listOf(FORMAT_NAMES, 'or')}.`);
  const strict = parameters.get('strict')?.toLowerCase() ?? 'false';
  if (strict !== 'true' && strict !== 'false') return refuse('strict must be true or false.');
  const format = formatOf(wanted, strict === 'true');
  if (!format)
    return refuse(`The format ${wanted} has no strict mode. Use format=${listOf(STRICT_FORMAT_NAMES, 'or')}.`);
  const toolsets = parameters.getAll('toolsets').flatMap((names) => names.split(',').map((name) => name.trim()));
  return {
    format: route === 'mcp' ? { ...format, item: 'mcp' } : format,
    toolsets: [...new Set(toolsets.filter(Boolean))].sort(),
  };
}

/** Descriptions of the tools as a caller may see them. Each is made once for a grant, and then kept as bytes. */
export class Lists {
  readonly #made = new LRUCache<string, Buffer>({
    maxSize: 64 * 1024 * 1024,
    sizeCalculation: (bytes, key) => bytes.length + key.length,
  });
  readonly #making = new Map<string, Promise<Buffer | Failure>>();

  constructor(
    private readonly tenants: Tenants,
    private readonly hooks: readonly Pick<Hooks, 'loadOpenApi'>[],
  ) {}

  /** A JSON array of tools. */
  tools(caller: Caller, query: ListQuery): Promise<Buffer | Failure> {
    return this.#remember(caller, query, function* (catalog) {
      const tools = listTools(catalog, caller, query.toolsets);
      if (tools instanceof Failure) return tools;
      const items: string[] = [];
      for (const item of exportTools(tools, catalog, query.format)) yield items.push(JSON.stringify(item));
      return `[${items.join()}]`;
    });
  }

  async openApi(caller: Caller, basePath: string): Promise<Buffer | Failure> {
    const additions = await Promise.all(this.hooks.map((it) => it.loadOpenApi?.()));
    return this.#remember(caller, ['openapi', basePath], function* (catalog) {
      const document = yield* openApiInSteps(catalog, {
        agent: visibleTools(catalog, caller, 'agent'),
        actions: visibleTools(catalog, caller, 'actions'),
      });
      for (const add of additions) add?.(document, caller);
      return yield* jsonInSteps({ ...document, ...(basePath && { servers: [{ url: basePath }] }) }, 3);
    });
  }

  async #remember(
    caller: Caller,
    what: unknown,
    make: (catalog: Catalog) => Steps<string | Failure>,
  ): Promise<Buffer | Failure> {
    const tenant = this.tenants.of(caller.org);
    const { catalog, catalogId } = await tenant.snapshot();
    const key = JSON.stringify([what, catalogId, caller.scopes, Object.keys(caller.limits), caller.canSend]);
    const makeNow = async () => {
      const made = await tenant.inSlices(catalogId, make(catalog));
      if (typeof made !== 'string') return made;
      const bytes = Buffer.from(made);
      this.#made.set(key, bytes);
      return bytes;
    };
    const makeOnce = () => {
      const known = this.#made.get(key) ?? this.#making.get(key);
      if (known) return known;
      const making = makeNow().finally(() => this.#making.delete(key));
      this.#making.set(key, making);
      return making;
    };
    return this.#made.get(key) ?? tenant.listing(makeOnce);
  }
}
