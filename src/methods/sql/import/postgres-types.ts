// The JSON that the sql method takes and gives for each of PostgreSQL's types.
import type pg from 'pg';
import { getOwn } from '../../../base/json.js';
import { orNull } from '../../../importers/schemas.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { FLOAT, LONG } from './description.js';

type Side = 'input' | 'output';

const text = (pattern: string): SchemaObject => ({ type: 'string', pattern: `^${pattern}$` });
const DAY = String.raw`\d{4,}-\d\d-\d\d`;
/** No `format` allows for `infinity` or for a year before 1. */
const moment = (rest: string) => text(`(${DAY}${rest}( BC)?|-?infinity)`);
const integer = (bits: number): SchemaObject => ({ type: 'integer', minimum: -(2 ** bits), maximum: 2 ** bits - 1 });

/** An argument's schema, and a column's if that differs. Any other type is text. */
const TYPES: Record<string, [input: SchemaObject, output?: SchemaObject]> = {
  bool: [{ type: 'boolean' }],
  int2: [integer(15), { type: 'integer' }],
  int4: [integer(31), { type: 'integer' }],
  oid: [{ type: 'integer' }],
  int8: [LONG, text(String.raw`-?\d+`)],
  numeric: [
    { ...text(String.raw`-?\d+(\.\d+)?`), type: ['number', 'string'] },
    text(String.raw`(-?\d+(\.\d+)?|NaN|-?Infinity)`),
  ],
  float4: [{ type: 'number' }, FLOAT],
  float8: [{ type: 'number' }, FLOAT],
  date: [{ type: 'string', format: 'date' }, moment('')],
  timestamp: [text(String.raw`${DAY}T\d\d:\d\d(:\d\d(\.\d+)?)?`), moment(String.raw`T[\d:.]+`)],
  timestamptz: [{ type: 'string', format: 'date-time' }, moment(String.raw`(T[\d:.]+Z| [\d:.+-]+)`)],
  uuid: [{ type: 'string', format: 'uuid' }],
  bytea: [{ type: 'string', contentEncoding: 'base64' }],
  json: [{}],
  jsonb: [{}],
};

interface TypeRow {
  /** Only of PostgreSQL's own types, since a project's may have the same name. */
  name: string | null;
  base: number;
  element: number | null;
  labels: string[] | null;
}

const TYPE = `
  select case when typnamespace = 'pg_catalog'::regnamespace then typname end as name, typbasetype as base,
    (select oid from pg_catalog.pg_type where oid = t.typelem and typarray = t.oid and typdelim = ',') as element,
    (select json_agg(enumlabel order by enumsortorder) from pg_catalog.pg_enum where enumtypid = t.oid) as labels
  from pg_catalog.pg_type t where oid = $1`;

export function typeReader(client: pg.ClientBase) {
  const types = new Map<number, TypeRow>();
  return async function schemaOf(oid: number, side: Side, dimensions = 1): Promise<SchemaObject> {
    if (!types.has(oid)) types.set(oid, (await client.query(TYPE, [oid])).rows[0]);
    const { name, base, element, labels } = types.get(oid) as TypeRow;
    if (base) return schemaOf(base, side, dimensions);
    if (labels) return { type: 'string', enum: labels };
    if (element && dimensions > 1) return { type: 'array', items: await schemaOf(oid, side, dimensions - 1) };
    if (element) {
      const items = await schemaOf(element, side);
      return { type: 'array', items: side === 'output' ? orNull(items) : items };
    }
    const [input, output = input] = getOwn(TYPES, name ?? '') ?? [{ type: 'string' }];
    return side === 'input' ? input : output;
  };
}
