// Writes the whole format where editors and the `toolc/schemas/*.json` export find it.
import { writeFileSync } from 'node:fs';
import { PROMPT_FORMAT } from '../src/catalog/checks/prompt.js';
import { FORMATS } from '../src/methods/format.js';

for (const [name, format] of Object.entries({ ...FORMATS, prompt: PROMPT_FORMAT }))
  writeFileSync(`dist/catalog/format/${name}.schema.json`, `${JSON.stringify(format, null, 2)}\n`);
