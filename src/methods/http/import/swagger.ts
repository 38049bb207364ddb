// Swagger 2.0, said as OpenAPI 3 says it, as far as one operation goes.
import { isObject, type JsonObject, mapValues } from '../../../base/json.js';
import { essenceOf } from '../../../base/media-types.js';
import { MULTIPART, URL_ENCODED } from './content.js';
import type { Documents } from './documents.js';

const STYLES: Record<string, string> = { ssv: 'spaceDelimited', tsv: 'tabDelimited', pipes: 'pipeDelimited' };

export function swaggerServer({ host, basePath = '', schemes }: JsonObject): string {
  const offered = Array.isArray(schemes) ? schemes : [];
  return `${host ? `${offered.includes('http') && !offered.includes('https') ? 'http' : 'https'}://${host}` : ''}${basePath}`;
}

/** `parameters` have been followed, and include those of the path. */
export function fromSwagger(
  operation: JsonObject,
  parameters: JsonObject[],
  documents: Documents,
): { operation: JsonObject; parameters: JsonObject[] } {
  const typesOf = (key: string) =>
    [operation[key], documents.root[key]].find((it): it is string[] => Array.isArray(it) && it.length > 0) ?? [
      'application/json',
    ];
  const contentOf = (types: string[], media: object) => Object.fromEntries(types.map((type) => [type, media]));
  const modern = parameters.map(({ name, in: place, required, description, collectionFormat, ...schema }) => ({
    name,
    in: place,
    required,
    description,
    allowReserved: schema['x-ms-skip-url-encoding'],
    schema: place === 'body' ? schema.schema : schema,
    ...(schema.type === 'array' && { style: STYLES[String(collectionFormat)], explode: collectionFormat === 'multi' }),
  }));

  const body = modern.find((it) => it.in === 'body');
  const fields = modern.filter((it) => it.in === 'formData');
  const hasFile = fields.some(({ schema }) => isObject(schema) && schema.type === 'file');
  const consumed = (essence: string) => typesOf('consumes').find((type) => essenceOf(String(type)) === essence);
  const isMultipart = hasFile || (consumed(MULTIPART) !== undefined && !consumed(URL_ENCODED));
  const formType = isMultipart ? MULTIPART : URL_ENCODED;
  const byName = <T>(pick: (field: (typeof fields)[number]) => T) =>
    Object.fromEntries(fields.map((field) => [field.name, pick(field)]));
  const form = {
    schema: {
      type: 'object',
      properties: byName(({ schema, description }) => ({ ...(schema as object), description })),
      required: fields.filter((it) => it.required).map((it) => it.name),
    },
    encoding: byName(({ style, explode }) => ({ style, explode })),
  };
  const requestBody =
    (body && {
      required: body.required,
      description: body.description,
      content: contentOf(typesOf('consumes'), { schema: body.schema }),
    }) ??
    (fields.length > 0 && {
      required: true,
      content: contentOf([consumed(formType) ?? formType], form),
    });

  const responses = mapValues(isObject(operation.responses) ? operation.responses : {}, (written, status) => {
    const { schema, headers } = status.startsWith('2') ? documents.follow(written) : ({} as JsonObject);
    return { headers, ...(schema ? { content: contentOf(typesOf('produces'), { schema }) } : {}) };
  });
  return {
    operation: { ...operation, produces: typesOf('produces'), requestBody: requestBody || undefined, responses },
    parameters: modern.filter((it) => it !== body && it.in !== 'formData'),
  };
}
