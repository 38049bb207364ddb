// Compiles JSON Schema 2020-12's meta-schema to dist/schema/meta-schema.js, so that no command has to. This check only
// says yes or no. It looks at the keys that a schema has, where the published form has each schema searched for all 60.
import { _, Ajv2020, type KeywordCxt } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import type { SchemaObject, Schemas } from '../src/schema/schema.js';

/** The meta-schema and each of its vocabularies, whose names for keywords and definitions do not clash. */
const parts = Object.values(new Ajv2020().schemas).map((it) => it?.schema as SchemaObject);
const merged = (key: 'properties' | '$defs'): Schemas => Object.assign({}, ...parts.map((part) => part[key]));
const flat = JSON.stringify({ type: ['object', 'boolean'], byKey: merged('properties'), $defs: merged('$defs') })
  .replaceAll('"$dynamicRef":"#meta"', '"$ref":"#"')
  .replaceAll(/"\$ref":"meta\/\w+#/g, '"$ref":"#');

/** Means the same as `properties`. */
function byKey(context: KeywordCxt): void {
  const { gen, data, schema } = context;
  const isValid = gen.name('valid');
  gen.forIn('key', data, (key) => {
    gen.if(_`${data}[${key}] === undefined`);
    for (const name of Object.keys(schema)) {
      gen.elseIf(_`${key} === ${name}`);
      context.subschema({ keyword: 'byKey', schemaProp: name, dataProp: name }, isValid);
    }
    gen.endIf();
  });
}

const ajv = new Ajv2020({
  strict: false,
  strictNumbers: true,
  validateFormats: false,
  code: { source: true, esm: true },
});
ajv.addKeyword({ keyword: 'byKey', type: 'object', code: byKey });

// The compiled code requires helpers from Ajv.
await build({
  stdin: { contents: standalone.default(ajv, ajv.compile(JSON.parse(flat))), resolveDir: '.' },
  outfile: 'dist/schema/meta-schema.js',
  bundle: true,
  minify: true,
  format: 'esm',
  logLevel: 'warning',
});
