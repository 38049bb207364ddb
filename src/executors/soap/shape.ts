import { getOwn } from '../../catalog/json.js';
import {
  composition,
  isSchemaObject,
  type JsonType,
  type Resolve,
  type Schema,
  type SchemaObject,
  typesOf,
} from '../../catalog/schema.js';

/** What schemas say of one place in a value, through their references and alternatives. */
export class Shape {
  readonly #parts: SchemaObject[];
  readonly #properties = new Map<string, Shape>();
  #items: Shape | undefined;

  constructor(
    schemas: (Schema | undefined)[],
    private readonly resolve: Resolve,
  ) {
    this.#parts = schemas.filter(isSchemaObject).flatMap((it) => composition(it, resolve));
  }

  has(type: JsonType): boolean {
    return this.#parts.some((part) => typesOf(part)?.includes(type));
  }

  /** In the order that they were declared in. */
  get keys(): string[] {
    return [...new Set(this.#parts.flatMap((part) => Object.keys(part.properties ?? {})))];
  }

  get required(): string[] {
    return this.#parts.flatMap((part) => part.required ?? []);
  }

  get items(): Shape {
    this.#items ??= new Shape(
      this.#parts.map((part) => part.items),
      this.resolve,
    );
    return this.#items;
  }

  at(key: string): Shape {
    const known = this.#properties.get(key);
    if (known) return known;
    const declared = this.#parts.map((part) => getOwn(part.properties, key)).filter((it) => it !== undefined);
    // Only declared keys are remembered, since a reply can bring any number of others.
    if (declared.length === 0)
      return new Shape(
        this.#parts.map((part) => part.additionalProperties),
        this.resolve,
      );
    const shape = new Shape(declared, this.resolve);
    this.#properties.set(key, shape);
    return shape;
  }
}
