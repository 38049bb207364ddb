import { declarationsOf, declaredKeys, possibleParts, schemaOfItem, schemasOfKey } from './applies.js';
import type { Resolve } from './references.js';
import { type JsonType, type Schema, type SchemaObject, typesOf } from './schema.js';

/** All that may be said of one place in a value, for a reader who has no valid value to choose branches by. */
export class SchemaView {
  readonly parts: SchemaObject[];
  /** In the order that they were declared in. */
  readonly keys: string[];
  readonly #positions: number;
  readonly #members = new Map<string | number, SchemaView>();

  constructor(
    schemas: (Schema | undefined)[],
    readonly resolve: Resolve,
  ) {
    this.parts = schemas.flatMap((it) => possibleParts(it, resolve));
    this.keys = declaredKeys(this.parts);
    this.#positions = this.parts.reduce((most, part) => Math.max(most, part.prefixItems?.length ?? 0), 0);
  }

  has(type: JsonType): boolean {
    return this.parts.some((part) => typesOf(part)?.includes(type));
  }

  get required(): string[] {
    return this.parts.flatMap((part) => part.required ?? []);
  }

  item(index: number): SchemaView {
    const at = Math.min(index, this.#positions);
    return (
      this.#members.get(at) ??
      this.#remember(
        at,
        this.#said((part) => [schemaOfItem(part, at)], 'unevaluatedItems'),
      )
    );
  }

  /** A declared key is read by its declarations, whatever other parts say of the keys that they do not list. */
  at(key: string): SchemaView {
    const known = this.#members.get(key);
    if (known) return known;
    const declared = declarationsOf(this.parts, key);
    if (declared.length > 0) return this.#remember(key, declared);
    // A value can bring any number of other keys, so those are not remembered.
    return new SchemaView(
      this.#said((part) => schemasOfKey(part, key), 'unevaluatedProperties'),
      this.resolve,
    );
  }

  #said(by: (part: SchemaObject) => (Schema | undefined)[], rest: 'unevaluatedItems' | 'unevaluatedProperties') {
    const said = this.parts.flatMap(by).filter((it) => it !== undefined);
    return said.length > 0 ? said : this.parts.map((part) => part[rest]);
  }

  #remember(at: string | number, schemas: (Schema | undefined)[]): SchemaView {
    const view = new SchemaView(schemas, this.resolve);
    this.#members.set(at, view);
    return view;
  }
}
