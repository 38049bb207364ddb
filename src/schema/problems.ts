import { type Path, parsePointer, valueAt } from '../base/json.js';
import { count, listOf, nearest, shorten, show, showPath } from '../base/words.js';
import { declaredKeys, possibleParts } from './parts.js';
import type { Resolve } from './references.js';
import { isSchemaObject, type Schema, type SchemaObject, typesOf } from './schema.js';

/** One thing wrong with a value. The message reads on from the name of the place: "limit" "must be at most 100". */
export interface Problem {
  path: Path;
  message: string;
  keyword?: string;
  /** The description of the schema that refused. */
  description?: string;
  /** For an unknown key, those that are known. */
  known?: string[];
  /** Whether it asks for one of some listed values other than null, alone or as a branch of a union. */
  listsValues?: boolean;
  /** For a union of which several branches may be meant, the problems under each branch, with paths from the union. */
  branches?: Problem[][];
}

/** One refusal by one keyword, as Ajv reports it. */
export interface SchemaError {
  keyword: string;
  instancePath: string;
  schemaPath: string;
  /** The keyword's value, and the schema that holds it. */
  schema?: unknown;
  parentSchema?: SchemaObject;
  data?: unknown;
  /** The key that was refused, under `propertyNames`. */
  propertyName?: string;
  params: {
    missingProperty?: string;
    /** The property that asks for the missing one. */
    property?: string;
    additionalProperty?: string;
    unevaluatedProperty?: string;
    passingSchemas?: number[] | null;
    limit?: number;
    minContains?: number;
    maxContains?: number;
    /** Those of a reference's target. */
    errors?: SchemaError[];
  };
}

interface Context {
  resolve: Resolve;
  /** Checks one branch of a union again, so that the branch that was meant can be told from the others. */
  errorsAgainst?: (branch: Schema, data: unknown) => SchemaError[];
}

const TYPE_NAMES: Record<string, string> = {
  integer: 'an integer',
  array: 'an array',
  object: 'an object',
  null: 'null',
};
const typeName = (type: string): string => TYPE_NAMES[type] ?? `a ${type}`;

/** What a constraint asks for, to follow "must". */
export const CONSTRAINT_PHRASES: Record<string, (value: never) => string> = {
  type: (types: string | string[]) => `be ${listOf([types].flat().map(typeName), 'or')}`,
  enum: (values: unknown[]) => `be ${values.length > 1 ? 'one of ' : ''}${listOf(values.map(show), 'or')}`,
  const: (value: unknown) => `be ${show(value)}`,
  format: (format: string) => `be in the format ${format}`,
  pattern: (pattern: string) => `match the pattern ${pattern}`,
  minimum: (limit: number) => `be at least ${limit}`,
  maximum: (limit: number) => `be at most ${limit}`,
  exclusiveMinimum: (limit: number) => `be greater than ${limit}`,
  exclusiveMaximum: (limit: number) => `be less than ${limit}`,
  multipleOf: (divisor: number) => `be a multiple of ${divisor}`,
  safeInteger: () => `be an integer within ±${Number.MAX_SAFE_INTEGER}`,
  minLength: (limit: number) => `have at least ${count(limit, 'character')}`,
  maxLength: (limit: number) => `have at most ${count(limit, 'character')}`,
  minItems: (limit: number) => `have at least ${count(limit, 'item')}`,
  maxItems: (limit: number) => `have at most ${count(limit, 'item')}`,
  uniqueItems: () => 'have no repeated items',
  minProperties: (limit: number) => `have at least ${count(limit, 'key')}`,
  maxProperties: (limit: number) => `have at most ${count(limit, 'key')}`,
};

/** Ajv's errors in words, without those of union branches that were plainly not meant. */
export function explain(errors: readonly SchemaError[], root: unknown, context: Context): Problem[] {
  const groups: Problem[][] = [];
  // Ajv lists the errors inside a keyword just before the keyword's own, so reading backwards meets the owner first.
  for (let index = errors.length - 1; index >= 0; index--) {
    const error = errors[index] as SchemaError;
    const path = pathOf(error, root);
    if ((error.keyword === 'anyOf' || error.keyword === 'oneOf') && context.errorsAgainst) {
      const { errorsAgainst } = context;
      const lastTried = error.params.passingSchemas?.[1];
      const branches = (error.schema as Schema[]).slice(0, lastTried).map((it) => errorsAgainst(it, error.data));
      index -= branches.flat().length;
      const inner = lastTried ? [describe(error, [], context)] : explainUnion(branches, error.data, context);
      groups.push(
        inner.map((it) => ({ description: error.parentSchema?.description, ...it, path: [...path, ...it.path] })),
      );
    } else if (!['if', 'propertyNames'].includes(error.keyword) || errors.length === 1) {
      while (error.keyword === 'contains' && errors[index - 1]?.schemaPath.startsWith(error.schemaPath)) index--;
      groups.push([describe(error, path, context)]);
    }
  }
  const problems = [
    ...new Map(
      groups
        .reverse()
        .flat()
        .map((it) => [showPath(it.path) + it.message, it]),
    ).values(),
  ];
  // When a branch fails, its keys count as unevaluated too, which is a consequence and not a second mistake.
  const causes = problems.filter((it) => it.keyword !== 'unevaluatedProperties' || it.known !== undefined);
  return causes.length > 0 ? causes : problems;
}

function explainUnion(branches: SchemaError[][], data: unknown, context: Context): Problem[] {
  const readings = branches.map((errors) => explain(errors, data, context));
  const isOtherKind = (it: Problem) => it.path.length === 0 && ['type', 'enum', 'const'].includes(it.keyword ?? '');
  const isOtherTag = (it: Problem) => it.path.length === 1 && it.keyword === 'const';
  const sameKind = readings.filter((problems) => !problems.some(isOtherKind));
  const meant = sameKind.filter((problems) => !problems.some(isOtherTag));
  if (meant.length === 1) return meant.flat();
  if (sameKind.length === 0) {
    const refusals = readings.map((problems) => problems.findLast(isOtherKind));
    const kinds = new Set(refusals.map((it) => it?.message.replace('must be ', '')));
    return [
      {
        path: [],
        keyword: 'type',
        listsValues: refusals.some((it) => it?.listsValues),
        message: `must be ${[...kinds].join(' or ')}`,
      },
    ];
  }
  const forms = (meant.length > 0 ? meant : sameKind).map((problems) => shorten(showProblems(problems, 'it'), 300));
  const message = `must fit one of its forms: (${listOf([...new Set(forms)], 'or', 8)})`;
  return [{ path: [], message, branches: readings }];
}

function describe(error: SchemaError, path: Path, { resolve }: Context): Problem {
  const { keyword, params } = error;
  const schema: SchemaObject = isSchemaObject(error.parentSchema) ? error.parentSchema : {};
  const problem = { path, keyword, description: schema.description };
  if (params.missingProperty !== undefined) {
    const declared = valueAt(schema, ['properties', params.missingProperty]);
    const wanted = isSchemaObject(declared) ? declared : {};
    const expected = wanted.enum ? wanted.enum.map(show) : typesOf(wanted)?.map(typeName);
    const when = params.property === undefined ? '' : ` when ${params.property} is given`;
    const message = `is required${when}${expected ? ` (${listOf(expected, 'or')})` : ''}`;
    return { keyword, message, path: [...path, params.missingProperty], description: wanted.description };
  }
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) {
    const parts = keyword === 'additionalProperties' ? [schema] : possibleParts(schema, resolve);
    const known = declaredKeys(parts);
    if (known.includes(extra)) return { keyword, path: [...path, extra], message: 'does not go with the other keys' };
    const guess = nearest(extra, known);
    const help = guess ? `did you mean ${guess}?` : `known: ${listOf(known, 'and') || 'none'}`;
    return { keyword, known, path: [...path, extra], message: `is not known (${help})` };
  }
  const message = demandOf(error);
  const listsValues = (keyword === 'enum' || keyword === 'const') && error.schema !== null;
  if (error.propertyName === undefined) return { ...problem, message, listsValues };
  return { ...problem, path: [...path, error.propertyName], message: `is a key that ${message}` };
}

function demandOf({ keyword, params, schema }: SchemaError): string {
  const demand = CONSTRAINT_PHRASES[keyword];
  if (demand) return `must ${demand(schema as never)}`;
  if (keyword === 'items') return `must have at most ${count(params.limit ?? 0, 'item')}`;
  if (keyword === 'unevaluatedItems')
    return schema ? `must have only further items that match ${show(schema)}` : 'has more items than its form allows';
  if (keyword === 'contains') {
    const most = params.maxContains === undefined ? '' : ` and at most ${params.maxContains}`;
    return `must have at least ${count(params.minContains ?? 1, 'item')}${most} matching ${show(schema)}`;
  }
  if (keyword === 'not' && schema !== true) return `must not match ${show(schema)}`;
  if (params.passingSchemas) return 'fits several of its forms, and must fit exactly one';
  return keyword === 'anyOf' || keyword === 'oneOf' ? 'must fit one of its forms' : 'is not allowed';
}

function pathOf(error: SchemaError, root: unknown): Path {
  const path: (string | number)[] = [];
  for (const key of parsePointer(error.instancePath)) path.push(Array.isArray(valueAt(root, path)) ? Number(key) : key);
  return path;
}

const MAX_PROBLEMS = 25;

/** `limit must be at most 100; folder is required`, where `whole` names the value itself. */
export function showProblems(problems: readonly Problem[], whole: string): string {
  const shown = problems.slice(0, MAX_PROBLEMS).map(({ path, message }) => `${showPath(path) || whole} ${message}`);
  if (problems.length > MAX_PROBLEMS) shown.push(`and ${problems.length - MAX_PROBLEMS} more`);
  return shown.join('; ');
}
