import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { excessProblem, findExcess } from '../../base/json-text.js';
import type { Caller } from '../../runtime/caller.js';
import { showProblems } from '../../schema/problems.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import type { ServerContext } from '../../server/context.js';
import type { Exchange } from '../../server/http/exchange.js';
import type { Tenants } from './tenants/tenants.js';

/** A request to the Tools API. */
export interface Request {
  exchange: Exchange;
  caller: Caller;
  context: Pick<ServerContext, 'catalog' | 'observer' | 'runtime' | 'bodyLimit'> & { tenants: Tenants };
  /** From the path. */
  id: string;
  orgId: string | undefined;
}

const validators = new WeakMap<SchemaObject, Validator>();

export async function bodyOf({ exchange, context }: Request): Promise<JsonObject> {
  const body = (await exchange.readJson(context.bodyLimit)) ?? {};
  // The parser quotes the text around a fault, which may be a secret.
  if (body instanceof Failure) throw new Failure(body.code, body.details.unquoted ?? body.message);
  const excess = findExcess(body);
  if (excess) throw new Failure('bad_request', `${showProblems([excessProblem(excess)], 'The body')}.`);
  if (!isObject(body)) throw new Failure('bad_request', 'The body must be a JSON object.');
  return body;
}

/** Refuses a value that does not fit, naming each field that is wrong. */
export function validated<T>(schema: SchemaObject, value: unknown): T {
  const validator = validators.get(schema) ?? new Validator(schema);
  validators.set(schema, validator);
  const problems = validator.problems(value);
  if (problems.length === 0) return value as T;
  throw new Failure('bad_request', `${showProblems(problems, 'The body')}.`);
}

export const DEFAULT_PAGE_SIZE = 20;
export const MAX_PAGE_SIZE = 100;

/** One page of `items`, under `key`. */
export function pageOf<T>({ exchange }: Request, key: string, items: T[], present: (item: T) => object): object {
  const query = new URLSearchParams(exchange.query);
  const number = (name: string, otherwise: number) => {
    const text = query.get(name) || String(otherwise);
    if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
    throw new Failure('bad_request', `${name} must be a whole number from 1.`);
  };
  const page = number('page', 1);
  const limit = Math.min(number('limit', DEFAULT_PAGE_SIZE), MAX_PAGE_SIZE);
  const shown = items.slice((page - 1) * limit, page * limit).map(present);
  return { [key]: shown, total: items.length, page, limit, totalPages: Math.ceil(items.length / limit) };
}

export function byName(a: { fields: { name: string } }, b: { fields: { name: string } }): number {
  return a.fields.name < b.fields.name ? -1 : 1;
}
