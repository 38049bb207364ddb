import { LRUCache } from 'lru-cache';
import { directParts } from '../../schema/applies.js';
import { Bundler, type Naming, type OnBroken, type ReadFile } from '../../schema/bundler.js';
import { type Problem, showProblems } from '../../schema/problems.js';
import { LOCAL, type Resolve, reachableRefs, resolver, SHARED } from '../../schema/references.js';
import { ASSERTIONS, isSchemaObject, type SchemaObject, type Schemas } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { walkSchema } from '../../schema/walk.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { checkKeywords } from './keywords.js';

/**
 * By the text of a schema and of all that it refers to. Large catalogs repeat a few small schemas, such as a page size
 * with its default, hundreds of times, and `dev` and `breaking` check the same catalog again with little changed.
 */
const validators = new LRUCache<string, Validator>({
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length + 1000,
});

/** References that lead to each other without passing through a property or an item. Checking a value recurses through them. */
const MAX_CHAIN_LENGTH = 100;

/** Bundles and checks a project's schemas. A shared schema is checked once, however many tools use it. */
export class SchemaChecker {
  readonly #bundler: Bundler;
  /** Shared schemas whose own text is malformed, by place. Nothing that leads to one can be given to Ajv. */
  readonly #malformed = new Set<string>();
  /** For each schema that is on no cycle, the most references that follow each other from it for one value. */
  readonly #chains = new WeakMap<SchemaObject, number>();
  readonly #valuesChecked = new WeakSet<SchemaObject>();

  constructor(
    private readonly findings: Findings,
    readFile?: ReadFile,
  ) {
    const onBroken: OnBroken = (...facts) => findings.report('broken-ref', ...facts);
    this.#bundler = new Bundler(onBroken, readFile, (written, place) => {
      const before = findings.errors;
      checkKeywords(written, place, findings);
      if (findings.errors > before) this.#malformed.add(JSON.stringify(place));
    });
  }

  get shared(): Schemas {
    return this.#bundler.shared;
  }

  placeOf(node: SchemaObject): Place | undefined {
    return this.#bundler.placeOf(node);
  }

  /** The shared schemas that have been named and referred to so far. */
  get log(): Pick<Bundler, 'namings' | 'uses'> {
    return this.#bundler;
  }

  /** Takes over shared schemas that an earlier run found sound, unless their names would now differ. */
  adopt(namings: readonly Naming[], schemas: Schemas): boolean {
    if (!this.#bundler.adopt(namings, schemas)) return false;
    for (const schema of namings.map(({ name }) => schemas[name]).filter(isSchemaObject))
      this.#valuesChecked.add(schema);
    return true;
  }

  /** The bundled schema, or nothing if it is too broken to check values against. */
  bundle(written: SchemaObject, place: Place): SchemaObject | undefined {
    const root = this.#bundler.bundle(written, place);
    const resolve = resolver(root, this.shared);
    const units = [root, ...this.#reached(root, resolve)];
    const isMalformed = (unit: SchemaObject) => this.#malformed.has(JSON.stringify(this.placeOf(unit)));
    if (this.#malformed.size > 0 && units.some(isMalformed)) {
      // What is whole inside a malformed schema may hold a mistake of its own.
      for (const unit of units) walkSchema(unit, (node) => this.#isWholeLeaf(node) && this.#checkValues(node, {}));
      return undefined;
    }
    let isAcyclic = true;
    const overlong: SchemaObject[] = [];
    for (const unit of units) {
      walkSchema(unit, (node) => {
        if (node.$ref !== undefined && !this.#checkChain(node, resolve, [], overlong)) isAcyclic = false;
      });
    }
    if (overlong[0]) {
      this.findings.report(
        'invalid-schema',
        within(this.placeOf(overlong[0]) as Place, '$ref'),
        `This starts a chain of more than ${MAX_CHAIN_LENGTH} references, each leading straight to the next.`,
        'Refer to the schema at its end.',
      );
    }
    return isAcyclic ? root : undefined;
  }

  /** Bundles a schema, and also holds the defaults and examples in it to it. */
  check(written: SchemaObject, place: Place): SchemaObject | undefined {
    const root = this.bundle(written, place);
    if (!root) return undefined;
    for (const unit of new Set([root, ...this.#reached(root, resolver(root, this.shared))])) {
      if (this.#valuesChecked.has(unit)) continue;
      this.#valuesChecked.add(unit);
      walkSchema(unit, (node) => this.#checkValues(node, root));
    }
    return root;
  }

  /** What is wrong with `value` for `schema`, whose local references lead into `root`. */
  problems(schema: SchemaObject, root: SchemaObject, value: unknown): Problem[] {
    const assertions = Object.fromEntries(Object.entries(schema).filter(([keyword]) => ASSERTIONS.has(keyword)));
    const resolve = resolver(root, this.shared);
    const refs = [...reachableRefs(assertions, resolve)];
    const targets = (prefix: string) =>
      Object.fromEntries(
        refs.filter((ref) => ref.startsWith(prefix)).map((ref) => [ref.slice(prefix.length), resolve(ref) ?? true]),
      );
    const [whole, shared] = [{ ...assertions, $defs: targets(LOCAL) }, targets(SHARED)];
    const key = JSON.stringify([whole, shared]);
    const validator = validators.get(key) ?? new Validator(whole, { shared });
    validators.set(key, validator);
    return validator.problems(value);
  }

  /** The shared schemas that `root` leads to, short of those that were checked before, with all that they lead to. */
  #reached(root: SchemaObject, resolve: Resolve): SchemaObject[] {
    const unlessChecked: Resolve = (ref) => {
      const target = resolve(ref);
      return isSchemaObject(target) && !this.#valuesChecked.has(target) ? target : undefined;
    };
    return [...reachableRefs(root, unlessChecked)].map(unlessChecked).filter(isSchemaObject);
  }

  #isWholeLeaf(node: SchemaObject): boolean {
    if (node.default === undefined || reachableRefs(node, () => undefined).size > 0) return false;
    const before = this.findings.errors;
    checkKeywords(node, this.placeOf(node) as Place, this.findings);
    return this.findings.errors === before;
  }

  /** Whether `node` leads to an end soon enough. A chain that does not is put in `overlong`, and is the last one followed. */
  #checkChain(node: SchemaObject, resolve: Resolve, trail: SchemaObject[], overlong: SchemaObject[]): boolean {
    if (overlong.length > 0) return false;
    const refs = trail.filter(({ $ref }) => $ref !== undefined);
    if (refs.length + (this.#chains.get(node) ?? 0) > MAX_CHAIN_LENGTH) {
      overlong.push(refs[0] ?? node);
      return false;
    }
    if (this.#chains.has(node)) return true;
    if (trail.includes(node)) {
      const places = trail
        .slice(trail.indexOf(node))
        .flatMap((it) => (it.$ref === undefined ? [] : [this.placeOf(it)]));
      // The same cycle is met from each of its references, and is reported at one.
      const [first] = places.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b), 'en'));
      this.findings.report('circular-ref', within(first as Place, '$ref'));
      return false;
    }
    const parts = [...directParts(node, resolve), ...[node.not].filter(isSchemaObject)];
    if (!parts.every((part) => this.#checkChain(part, resolve, [...trail, node], overlong))) return false;
    const longest = parts.reduce((most, part) => Math.max(most, this.#chains.get(part) as number), 0);
    this.#chains.set(node, longest + (node.$ref === undefined ? 0 : 1));
    return true;
  }

  #checkValues(node: SchemaObject, root: SchemaObject): void {
    const place = this.placeOf(node) as Place;
    if (node.default !== undefined) {
      const problems = this.problems(node, root, node.default);
      if (problems.length > 0)
        this.findings.report('invalid-default', within(place, 'default'), showProblems(problems, 'it'));
    }
    for (const [index, example] of (Array.isArray(node.examples) ? node.examples : []).entries()) {
      const problems = this.problems(node, root, example);
      if (problems.length > 0) {
        this.findings.report('invalid-example', within(place, 'examples', index), showProblems(problems, 'it'));
      }
    }
  }
}
