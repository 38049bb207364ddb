import { type SchemaObject, typesOf } from '../../../schema/schema.js';
import { attributeOf, childrenOf, type XmlElement } from '../xml.js';

const BOUNDS = {
  minInclusive: 'minimum',
  maxInclusive: 'maximum',
  minExclusive: 'exclusiveMinimum',
  maxExclusive: 'exclusiveMaximum',
};
const LENGTHS = { minLength: 'minLength', maxLength: 'maxLength' };

/** The schema of one of XML Schema's own types. */
export function builtIn(name: string): SchemaObject {
  if (name === 'boolean') return { type: 'boolean' };
  if (/^(decimal|float|double)$/.test(name)) return { type: 'number' };
  if (/^(int|short|byte)$/.test(name)) return { type: 'integer' };
  if (/^unsigned(Int|Short|Byte)$/.test(name)) return { type: 'integer', minimum: 0 };
  // These go beyond 2^53, where only text keeps every digit.
  if (/(long|integer)$/i.test(name)) return { type: ['integer', 'string'], pattern: '^[+-]?\\d+$' };
  if (name === 'date') return { type: 'string', description: 'A date, such as 2024-01-31.' };
  if (name === 'dateTime') return { type: 'string', description: 'A time, such as 2024-01-31T09:30:00Z.' };
  if (name === 'base64Binary') return { type: 'string', contentEncoding: 'base64' };
  return name === 'anyType' ? {} : { type: 'string' };
}

/** Patterns are left to the service, since XML Schema's are not JavaScript's. */
export function restricted(base: SchemaObject, restriction: XmlElement): SchemaObject {
  const values = (facet: string) => childrenOf(restriction, facet).map((it) => attributeOf(it, 'value') ?? '');
  const schema = { ...base };
  const isNumeric = typesOf(base)?.some((type) => type === 'number' || type === 'integer');
  const isText = base.type === 'string' && !base.contentEncoding;
  const options = [...new Set(values('enumeration'))];
  const numberOf = (text: string) => (Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text);
  if (options.length > 0 && (isNumeric || isText)) schema.enum = isNumeric ? options.map(numberOf) : options;
  for (const [facet, keyword] of Object.entries(isNumeric ? BOUNDS : isText ? LENGTHS : {})) {
    const [limit] = values(facet).map(numberOf);
    if (typeof limit === 'number') schema[keyword] = limit;
  }
  return schema;
}
