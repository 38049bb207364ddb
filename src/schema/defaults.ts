import { isObject, type JsonObject, mapValues, setOwn } from '../base/json.js';
import { matchedParts, memberSchemas } from './applies.js';
import { DeclaredDefaults, type Default } from './declared-defaults.js';
import type { Schema, SchemaObject } from './schema.js';
import { uncertainDefaults } from './uncertain-defaults.js';
import type { Validator } from './validator.js';

export { defaultOf } from './declared-defaults.js';

/** Characters that one value's trials may validate in all. The uncertain defaults that are left then stay out. */
const MAX_CHARACTERS_TO_TRY = 4_000_000;

const NONE: Default[] = [];

/** An uncertain default, and the object that would get it. */
type Trial = [holder: JsonObject, key: string, value: unknown];

/** A value, a union that judges it, and the branch that it was filled by. */
type Choice = [value: object, union: Schema[], branch: Schema];

/** A schema's defaults. Types ask it which are always there, and calls have it fill them in. */
export class Defaults {
  /** The properties whose default is left out of a value that it would spoil. All others are always there. */
  readonly uncertain: ReadonlySet<Schema | undefined>;
  readonly #declared: DeclaredDefaults['byPart'];

  constructor(private readonly validator: Validator) {
    const declared = new DeclaredDefaults(validator.schema, validator.resolve);
    this.#declared = declared.byPart;
    this.uncertain = declared.byPart.size > 0 ? uncertainDefaults(validator.schema, declared, validator) : new Set();
  }

  /**
   * A copy of a valid value with its defaults, and still valid; nothing if they come to more than `maxCharacters`.
   * Ajv's own filling runs before validation, so it would satisfy `required`, and it skips unions.
   */
  fill<T>(given: T, maxCharacters = Number.POSITIVE_INFINITY): T | undefined {
    const { validator, uncertain } = this;
    const declared = this.#declared;
    if (declared.size === 0) return given;
    /** Defaults being filled at this moment: a recursive schema must not nest its default for ever. */
    const open: SchemaObject[] = [];
    const trials: Trial[] = [];
    const choices: Choice[] = [];
    let room = maxCharacters;

    function visit(schemas: Schema[], value: object): void {
      if (room < 0 || !schemas.some((it) => declared.has(it))) return;
      // Branches are chosen by what the caller sent, before any default is there to sway the choice.
      const parts = matchedParts(schemas, value, validator);
      const schemasAt = memberSchemas(parts, value, validator);
      const visitMember = (member: unknown, at: string | number) => {
        if (typeof member === 'object' && member !== null) visit(schemasAt(at), member);
      };
      const before = trials.length;
      if (isObject(value)) {
        for (const key of Object.keys(value)) visitMember(value[key], key);
        for (const { key, property, source } of defaultsOf(parts)) {
          if (Object.hasOwn(value, key) || open.includes(source)) continue;
          if (Number.isFinite(room)) room -= JSON.stringify({ [key]: source.default }).length;
          const filled = copyOf(source.default);
          setOwn(value, key, filled);
          if (uncertain.has(property)) trials.push([value, key, filled]);
          open.push(source);
          visitMember(filled, key);
          open.pop();
        }
      } else (value as unknown[]).forEach(visitMember);
      if (trials.length === before) return;
      const taken = new Set<Schema>(parts);
      for (const union of parts.flatMap(({ anyOf = [], oneOf = [] }) => [anyOf, oneOf]))
        for (const branch of union) if (taken.has(branch)) choices.push([value, union, branch]);
    }

    /** Of two for one key, a certain one comes first, as the other may have to go. */
    function defaultsOf(parts: SchemaObject[]): Default[] {
      let all = NONE;
      for (const part of parts) {
        const own = declared.get(part) ?? NONE;
        if (own.length > 0) all = all === NONE ? own : all.concat(own);
      }
      if (uncertain.size === 0) return all;
      const certain = new Set(all.filter((it) => !uncertain.has(it.property)).map((it) => it.key));
      return all.filter((it) => !uncertain.has(it.property) || !certain.has(it.key));
    }

    const filled = copyOf(given);
    if (typeof filled === 'object' && filled !== null) visit([validator.schema], filled);
    if (room < 0) return undefined;
    // A value may move to another branch, unless it would then lack that one's defaults.
    const isSettled = ([value, union, branch]: Choice) =>
      validator.accepts(value, branch) || union.some((it) => !declared.has(it) && validator.accepts(value, it));
    const isSound = () => validator.accepts(filled) && choices.every(isSettled);
    if (trials.length > 0 && !isSound())
      keepHarmless(trials, isSound, MAX_CHARACTERS_TO_TRY / JSON.stringify(filled).length);
    return filled;
  }
}

/** Takes all out, and puts back by halves those that do no harm. Of two that exclude each other, the first stays. */
function keepHarmless(all: Trial[], isSound: () => boolean, maxTries: number): void {
  let tries = 0;
  function sift(harmful: Trial[]): void {
    for (const [holder, key] of harmful) delete holder[key];
    const middle = Math.ceil(harmful.length / 2);
    for (const half of harmful.length > 1 ? [harmful.slice(0, middle), harmful.slice(middle)] : []) {
      if (++tries > maxTries) return;
      for (const [holder, key, value] of half) setOwn(holder, key, value);
      if (!isSound()) sift(half);
    }
  }
  sift(all);
}

/** For JSON data, this is many times quicker than `structuredClone`. */
function copyOf<T>(value: T): T {
  return (Array.isArray(value) ? value.map(copyOf) : isObject(value) ? mapValues(value, copyOf) : value) as T;
}
