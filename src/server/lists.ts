import { Failure } from '../base/failures.js';
import { lazy } from '../base/lazy.js';
import { jsonInSteps } from '../base/steps.js';
import { listInSteps } from '../exports/lists.js';
import { openApiInSteps } from '../exports/openapi.js';
import type { Caller } from '../runtime/caller.js';
import { listTools, visibleTools } from '../runtime/listing.js';
import type { Hooks } from './extension.js';
import { GrantCache } from './grant-cache.js';
import type { ListQuery, ListSelection } from './list-query.js';
import type { Tenants } from './tenants.js';

const MAX_KEPT_BYTES = 64 * 1024 * 1024;

/** Descriptions of the tools as a caller may see them. Each is made once for a grant, and then kept as bytes. */
export class Lists {
  readonly #made: GrantCache<Buffer>;
  #modes: typeof import('../exports/modes.js') | undefined;
  readonly searches = lazy(async () => new (await import('./searches.js')).Searches(this.tenants));

  constructor(
    private readonly tenants: Tenants,
    private readonly hooks: readonly Pick<Hooks, 'loadOpenApi'>[],
  ) {
    this.#made = new GrantCache(tenants, MAX_KEPT_BYTES, (bytes, key) => bytes.length + key.length);
  }

  /** A JSON array of tools. */
  async tools(caller: Caller, query: ListQuery): Promise<Buffer | Failure> {
    const { mode, toolsets, format, search } = query;
    if (search) return (await this.searches()).list(caller, { ...search, toolsets }, format);
    const modes = mode && (this.#modes ?? (await this.#loadModes()));
    return this.#made.get(caller, query, function* (catalog) {
      const tools = listTools(catalog, caller, toolsets);
      if (tools instanceof Failure) return tools;
      return Buffer.from(yield* listInSteps(modes?.listedTools(tools, catalog, mode) ?? tools, catalog, format));
    });
  }

  /** MCP's `instructions` in a mode that does not list every tool. */
  async instructions(caller: Caller, { mode, toolsets }: ListSelection): Promise<string | Failure> {
    const { instructionsOf } = this.#modes ?? (await this.#loadModes());
    const made = await this.#made.get(caller, ['instructions', mode, toolsets], function* (catalog) {
      const tools = listTools(catalog, caller, toolsets);
      yield;
      return tools instanceof Failure ? tools : Buffer.from(instructionsOf(catalog, tools, mode) ?? '');
    });
    return made instanceof Failure ? made : made.toString();
  }

  async openApi(caller: Caller, basePath: string): Promise<Buffer | Failure> {
    const additions = await Promise.all(this.hooks.map((it) => it.loadOpenApi?.()));
    return this.#made.get(caller, ['openapi', basePath], function* (catalog) {
      const document = yield* openApiInSteps(catalog, {
        agent: visibleTools(catalog, caller, 'agent'),
        actions: visibleTools(catalog, caller, 'actions'),
      });
      for (const add of additions) add?.(document, caller);
      return Buffer.from(yield* jsonInSteps({ ...document, ...(basePath && { servers: [{ url: basePath }] }) }, 3));
    });
  }

  async #loadModes() {
    this.#modes = await import('../exports/modes.js');
    return this.#modes;
  }
}
