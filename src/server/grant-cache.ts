import { LRUCache } from 'lru-cache';
import { Failure } from '../base/failures.js';
import type { Steps } from '../base/steps.js';
import type { Catalog } from '../catalog/model.js';
import type { Caller } from '../runtime/caller.js';
import type { Tenants } from './tenants.js';

/** What is made from the tools that a caller may see. It is made in slices, once for all who have the same grant. */
export class GrantCache<T extends object> {
  readonly #made: LRUCache<string, T>;
  readonly #making = new Map<string, Promise<T | Failure>>();

  constructor(
    private readonly tenants: Tenants,
    maxSize: number,
    sizeOf: (made: T, key: string) => number,
  ) {
    this.#made = new LRUCache({ maxSize, sizeCalculation: sizeOf });
  }

  async get(
    caller: Caller,
    what: unknown,
    make: (catalog: Catalog, catalogId: number) => Steps<T | Failure>,
  ): Promise<T | Failure> {
    const tenant = this.tenants.of(caller.org);
    const { catalog, catalogId } = await tenant.snapshot();
    const key = JSON.stringify([what, catalogId, caller.scopes, Object.keys(caller.limits), caller.canSend]);
    const makeNow = async () => {
      const made = await tenant.inSlices(catalogId, make(catalog, catalogId));
      if (!(made instanceof Failure)) this.#made.set(key, made);
      return made;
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
