import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Failure } from '../base/failures.js';
import type { Steps } from '../base/steps.js';
import type { Catalog, Tool } from '../catalog/model.js';
import type { Format } from '../dialects/formats.js';
import type { Dialect } from '../dialects/providers/index.js';
import { itemOf, listInSteps, type Offer, offerOf, offersOf } from '../exports/lists.js';
import type { Caller } from '../runtime/caller.js';
import { type Found, listTools, type Search, type Searcher } from '../runtime/listing.js';
import { indexInSteps, type SearchIndex } from '../search/index.js';
import { GrantCache } from './grant-cache.js';
import type { Tenants } from './tenants.js';

/** Over all indexes that are kept. A larger index is kept alone. */
const MAX_INDEXED_TOOLS = 40_000;
/** What an index costs however few its tools are, counted in tools. */
const INDEX_OVERHEAD = 20;
const MAX_ITEM_CHARACTERS = 8 * 1024 * 1024;

interface Indexed extends Omit<Found, 'matches'> {
  index: SearchIndex;
}

const sizeOf = ({ tools }: Indexed) => Math.min(tools.length + INDEX_OVERHEAD, MAX_INDEXED_TOOLS);

/** Searches what a caller may call. An index holds no other tool, so a hidden one cannot change a match or its place. */
export class Searches implements Searcher {
  /** Grants that reach the same tools share an index. */
  readonly #indexes = new LRUCache<string, Indexed>({ maxSize: MAX_INDEXED_TOOLS, sizeCalculation: sizeOf });
  readonly #byGrant: GrantCache<Indexed>;
  /** Queries seldom repeat, but the tools that they find do. */
  readonly #items = new LRUCache<string, { offer: Offer; json: Buffer }>({
    maxSize: MAX_ITEM_CHARACTERS,
    sizeCalculation: ({ json }) => json.length,
  });

  constructor(private readonly tenants: Tenants) {
    this.#byGrant = new GrantCache(tenants, MAX_INDEXED_TOOLS, sizeOf);
  }

  async find<T>(caller: Caller, search: Search, present: (found: Found) => Steps<T>): Promise<T | Failure> {
    const { query, limit, toolsets } = search;
    const indexed = await this.#byGrant.get(caller, toolsets, (catalog, id) =>
      this.#index(catalog, id, caller, toolsets),
    );
    if (indexed instanceof Failure) return indexed;
    const { index, tools, catalog, catalogId } = indexed;
    const found = { matches: index.search(query, limit), tools, catalog, catalogId };
    return this.tenants.of(caller.org).inSlices(catalogId, present(found));
  }

  /** The best matches as a JSON array. */
  list(caller: Caller, search: Search, format: Format): Promise<Buffer | Failure> {
    return this.find(caller, search, (found) => this.#written(found, format));
  }

  *#index(catalog: Catalog, catalogId: number, caller: Caller, toolsets: readonly string[]): Steps<Indexed | Failure> {
    const tools = listTools(catalog, caller, toolsets);
    if (tools instanceof Failure) return tools;
    const key = `${catalogId} ${hash('sha256', tools.map(({ name }) => name).join())}`;
    const indexed = this.#indexes.get(key) ?? { index: yield* indexInSteps(tools, catalog), tools, catalog, catalogId };
    this.#indexes.set(key, indexed);
    return indexed;
  }

  *#written({ matches, catalog, catalogId }: Found, format: Format): Steps<Buffer> {
    if (format.defer) return Buffer.from(yield* listInSteps(matches, catalog, format));
    const item = (tool: Tool, dialect: Dialect) => {
      const key = `${catalogId} ${format.item} ${dialect} ${tool.name}`;
      const known = this.#items.get(key);
      if (known) return known;
      const offer = offerOf(tool, catalog, dialect);
      const made = { offer, json: Buffer.from(JSON.stringify(itemOf(offer, catalog, format))) };
      this.#items.set(key, made);
      return made;
    };
    const parts = [OPEN];
    // Whether a tool is strict may depend on those before it.
    for (const { tool, dialect } of offersOf(matches, catalog, format.dialect, (it, _, as) => item(it, as).offer)) {
      if (parts.length > 1) parts.push(COMMA);
      yield parts.push(item(tool, dialect).json);
    }
    return Buffer.concat([...parts, CLOSE]);
  }
}

const [OPEN, COMMA, CLOSE]: [Buffer, Buffer, Buffer] = [Buffer.from('['), Buffer.from(','), Buffer.from(']')];
