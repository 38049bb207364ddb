import type Protobuf from 'protobufjs';
import { isObject, type JsonObject } from '../../../base/json.js';
import type { SchemaObject } from '../../../schema/schema.js';

/** The JSON form of a well-known type, where that is not an object of its fields. */
interface Form {
  schema: SchemaObject;
  expected: string;
  /** Gives `undefined` for a value of another form. */
  toFields(value: unknown): JsonObject | undefined;
  fromFields(fields: JsonObject): unknown;
}

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/i;
const DURATION = /^(-?)(\d{1,12})(?:\.(\d{1,9}))?s$/;

const nanosOf = (digits = ''): number => Number(digits.padEnd(9, '0'));
function fractionOf(nanos: number): string {
  if (nanos < 0 || nanos >= 1e9) throw new RangeError('The nanoseconds are not a part of a second.');
  return `.${String(nanos).padStart(9, '0')}`.replace(/(000)+$/, '').replace(/\.$/, '');
}

function onlyField(name: string, schema: SchemaObject): Form {
  return { schema, expected: 'given', toFields: (value) => ({ [name]: value }), fromFields: (fields) => fields[name] };
}

const FORMS: Record<string, Form> = {
  Timestamp: {
    schema: { type: 'string', format: 'date-time' },
    expected: 'a time such as 2030-01-31T12:00:00Z',
    toFields(value) {
      const [, day, time, fraction, zone] = (typeof value === 'string' && TIMESTAMP.exec(value)) || [];
      const milliseconds = Date.parse(`${day}T${time}${zone?.toUpperCase()}`);
      // Date.parse takes 30 February for a day in March.
      if (Number.isNaN(milliseconds) || new Date(`${day}`).toISOString().slice(0, 10) !== day) return undefined;
      return { seconds: milliseconds / 1000, nanos: nanosOf(fraction) };
    },
    fromFields: ({ seconds, nanos }) =>
      new Date(Number(seconds) * 1000).toISOString().replace('.000', fractionOf(Number(nanos))),
  },
  Duration: {
    schema: { type: 'string', pattern: DURATION.source },
    expected: 'a duration such as 1.5s',
    toFields(value) {
      const [, sign, seconds, fraction] = (typeof value === 'string' && DURATION.exec(value)) || [];
      return seconds ? { seconds: `${sign}${seconds}`, nanos: `${sign}${nanosOf(fraction)}` } : undefined;
    },
    fromFields({ seconds, nanos }) {
      const isNegative = Number(seconds) < 0 || (Number(seconds) === 0 && Number(nanos) < 0);
      const fraction = fractionOf(isNegative ? -Number(nanos) : Number(nanos));
      return `${isNegative ? '-' : ''}${String(seconds).replace('-', '')}${fraction}s`;
    },
  },
  Struct: onlyField('fields', { type: 'object', additionalProperties: true }),
  ListValue: onlyField('values', { type: 'array', items: {} }),
  Value: {
    schema: {},
    expected: 'JSON',
    toFields(value) {
      if (value === null) return { nullValue: 'NULL_VALUE' };
      if (typeof value === 'object') return isObject(value) ? { structValue: value } : { listValue: value };
      return { [typeof value === 'boolean' ? 'boolValue' : `${typeof value}Value`]: value };
    },
    fromFields: (fields) => ('nullValue' in fields ? null : (Object.values(fields)[0] ?? null)),
  },
};

export function isWrapper({ fullName }: Protobuf.Type): boolean {
  return /^\.google\.protobuf\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value$/.test(fullName);
}

export function formOf(type: Protobuf.Type): Form | undefined {
  if (isWrapper(type)) return onlyField('value', {});
  return type.fullName === `.google.protobuf.${type.name}` ? FORMS[type.name] : undefined;
}
