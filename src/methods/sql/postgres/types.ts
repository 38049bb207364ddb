// Values as PostgreSQL writes and reads them in text.
import pg from 'pg';
import { parseKeepingDigits } from '../../../base/json-text.js';
import { asText } from '../../../catalog/templates.js';
import { unsendable } from '../../../outbound/failures.js';
import { exactJson } from '../../../schema/long-integers.js';

export interface Codec {
  decode(text: string): unknown;
  /** `name` is the argument's, for an error. */
  encode(value: unknown, name: string): string;
  isJson?: true;
}

const { builtins, getTypeParser } = pg.types;
const parseBytes: (text: string) => Buffer = getTypeParser(builtins.BYTEA);
const TEXT_ARRAY: number = 1009;
const parseArray: (text: string) => unknown[] = getTypeParser(TEXT_ARRAY);

/** Also for `bigint`, `numeric` and `date`, which JavaScript's own types would change. */
const TEXT: Codec = { decode: (text) => text, encode: asText };
const NUMBER: Codec = { ...TEXT, decode: (text) => (Number.isFinite(Number(text)) ? Number(text) : text) };
const JSON_VALUE: Codec = { decode: parseKeepingDigits, encode: exactJson, isJson: true };

const BYTES: Codec = {
  decode: (text) => parseBytes(text).toString('base64'),
  encode(value, name) {
    const [text, bytes] = [asText(value), Buffer.from(asText(value), 'base64')];
    if (bytes.toString('base64') !== text.padEnd(4 * Math.ceil(text.length / 4), '='))
      throw unsendable(name, 'it is not base64');
    return `\\x${bytes.toString('hex')}`;
  },
};

/** A `Date` has no microseconds, so the fraction goes round it. `infinity` and years BC stay as they are. */
function inUtc(text: string): string {
  const [, day, time, fraction = '', sign, hours, minutes = 0, seconds = 0] =
    /^(\d{4}-\d\d-\d\d) ([\d:]{8})(\.\d+)?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$/.exec(text) ?? [];
  if (!day) return text;
  const offset = (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  return `${new Date(Date.parse(`${day}T${time}Z`) - offset).toISOString().slice(0, -5)}${fraction}Z`;
}

const BUILT_IN: [number, Codec][] = [
  [builtins.BOOL, { ...TEXT, decode: (text) => text === 't' }],
  [builtins.INT2, NUMBER],
  [builtins.INT4, NUMBER],
  [builtins.OID, NUMBER],
  [builtins.FLOAT4, NUMBER],
  [builtins.FLOAT8, NUMBER],
  [builtins.JSON, JSON_VALUE],
  [builtins.JSONB, JSON_VALUE],
  [builtins.BYTEA, BYTES],
  [builtins.TIMESTAMP, { ...TEXT, decode: (text) => text.replace(' ', 'T') }],
  [builtins.TIMESTAMPTZ, { ...TEXT, decode: inUtc }],
];

const EXACT: number[] = [
  builtins.BOOL,
  builtins.INT2,
  builtins.INT4,
  builtins.INT8,
  builtins.NUMERIC,
  builtins.TEXT,
  builtins.VARCHAR,
  builtins.UUID,
];

/** Whether a parameter of this type may take a value of a wider one and change it, as `timestamp` drops an offset. */
export const mayChangeValues = (oid: number): boolean => !EXACT.includes(oid);

function arrayOf(element: Codec): Codec {
  const decode = (item: unknown): unknown =>
    Array.isArray(item) ? item.map(decode) : item === null ? null : element.decode(item as string);
  const literal = (items: unknown[], name: string): string => {
    const written = items.map((item) => {
      if (item === null) return 'NULL';
      if (Array.isArray(item) && !element.isJson) return literal(item, name);
      return `"${element.encode(item, name).replace(/["\\]/g, '\\$&')}"`;
    });
    return `{${written.join()}}`;
  };
  return {
    decode: (text) => decode(parseArray(text)),
    encode(value, name) {
      // Text would be read as an array's literal, and so could stand for several items.
      if (!Array.isArray(value)) throw unsendable(name, 'the statement takes a list here');
      return literal(value, name);
    },
  };
}

const LOOK_UP = `select typbasetype as base,
  case when typoutput = 'pg_catalog.array_out'::regproc and typdelim = ',' then typelem end as element
  from pg_catalog.pg_type where oid = $1`;

/** The types of one database, which is asked once what each domain and array is made of. */
export class Types {
  readonly #codecs = new Map(BUILT_IN);

  async codecsOf(client: pg.ClientBase, oids: number[]): Promise<Codec[]> {
    const codecs = [];
    for (const oid of oids) codecs.push(this.#codecs.get(oid) ?? (await this.#lookUp(client, oid)));
    return codecs;
  }

  async #lookUp(client: pg.ClientBase, oid: number): Promise<Codec> {
    const { base, element } = (await client.query(LOOK_UP, [oid])).rows[0] ?? {};
    const [inner = TEXT] = base || element ? await this.codecsOf(client, [base || element]) : [];
    const codec = element && !base ? arrayOf(inner) : inner;
    this.#codecs.set(oid, codec);
    return codec;
  }
}
