// Compiles OpenAPI 3.1's own JSON Schema ahead of time. It would otherwise take a fifth of every `generate`.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv2020 } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';

const besideSwaggerParser = createRequire(import.meta.resolve('@apidevtools/swagger-parser'));
const published = besideSwaggerParser('@apidevtools/openapi-schemas').openapi.v31;
// Ajv follows `$dynamicRef` only to a schema's root. Nothing extends this one, so each has the one target.
const schema = JSON.stringify(published).replaceAll('"$dynamicRef":"#meta"', '"$ref":"#/$defs/schema"');

const ajv = new Ajv2020({ strict: false, validateFormats: false, code: { source: true, esm: true } });
writeFileSync('dist/compiler/emit/openapi-schema.js', standalone.default(ajv, ajv.compile(JSON.parse(schema))));
