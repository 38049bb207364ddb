// Writes the whole format where editors and the `toolc/schemas/*.json` export find it.
import { writeFileSync } from 'node:fs';
import { FORMATS } from '../src/methods/format.js';

for (const [name, format] of Object.entries(FORMATS))
  writeFileSync(`dist/catalog/format/${name}.schema.json`, `${JSON.stringify(format, null, 2)}\n`);
