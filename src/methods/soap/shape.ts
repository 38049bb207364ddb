import { getOwn } from '../../base/json.js';
import {
  composition,
  isSchemaObject,
  type JsonType,
  type Resolve,
  type Schema,
  type SchemaObject,
  typesOf,
} from '../../schema/schema.js';
import { TYPE_KEY } from './check.js';

/** What schemas say of one place in a value, through their references and alternatives. */
export class Shape {
  readonly #parts: SchemaObject[];
  readonly #properties = new Map<string, Shape>();
  #items: Shape | undefined;
  #variants: Map<unknown, Shape> | undefined;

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

  /** The alternative whose type is the first of `tags` that any has, or else the one that need not name its type. */
  variant(tags: string[]): { tag?: string; shape: Shape } | undefined {
    this.#variants ??= new Map(
      this.#parts.flatMap((part) => {
        const own = getOwn(part.properties, TYPE_KEY);
        if (!isSchemaObject(own) || own.const === undefined) return [];
        const shape = new Shape([part], this.resolve);
        return [own.const, ...(part.required?.includes(TYPE_KEY) ? [] : [undefined])].map(
          (tag) => [tag, shape] as const,
        );
      }),
    );
    const tag = tags.find((it) => this.#variants?.has(it));
    const shape = this.#variants.get(tag);
    return shape && { tag, shape };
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
