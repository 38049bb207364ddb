import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { CHECKOUT } from '../support/project.js';

const page = readFileSync(join(CHECKOUT, 'docs/importing/sql.md'), 'utf8');
const blocks = (language) => [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, it]) => it);
const commands = blocks('sh').map((it) =>
  it
    .trim()
    .split('\n')
    .map((line) => line.split(' ').slice(2)),
);

export const [QUERIES] = blocks('sql');
export const [CHECK] = commands[1];

export const toolIn = (made, name) => parse(made.read(`tools/shop/${name}.yaml`));
export const columnsIn = (made, name) => toolIn(made, name).output.properties.rows.items.properties;

/** Does as the page says, and gives the import's summary. */
export async function followManual(made) {
  const [importing, generating] = commands[0];
  const summary = await made.must(...importing);
  for (const file of ['tools/shop/list_orders.yaml', 'tools/shop/add_note.yaml'])
    made.write({ [file]: made.read(file) + blocks('yaml')[0] });
  await made.must(...generating);
  return summary;
}

/** Serves the project, and gives a function that calls a tool and holds its result to the imported schema. */
export async function callerOf(made) {
  const key = await made.key('--org', 'acme', '--scopes', 'READ_SHOP,WRITE_SHOP');
  const { url } = await made.serve();
  return async (name, input = {}) => {
    const response = await fetch(`${url}/v1/ai/tools/${name}/call`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify(input),
    });
    const body = await response.json();
    expect(response.status, JSON.stringify(body)).toBe(200);
    const { result } = body.data;
    const ajv = new Ajv2020({ strict: false, validateFormats: false, allErrors: true });
    ajv.validate(toolIn(made, name).output, result);
    expect(ajv.errors, `${name}: ${JSON.stringify(result)}`).toBeNull();
    return result;
  };
}
