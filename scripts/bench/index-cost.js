// Prints what the first search of many tools costs, in a process that has not searched before.
// Arguments: a catalog.json, and how many tools to make of it. It needs --expose-gc.
import { readFileSync } from 'node:fs';
import { inSlices } from '../../dist/base/steps.js';

const [file, size] = process.argv.slice(2);
const text = readFileSync(file, 'utf8');

// Each copy has names, descriptions and shared schemas of its own, so that no copy's work serves another.
const catalog = { schemas: {}, tools: [] };
for (let copy = 0; catalog.tools.length < size; copy++) {
  const own = text
    .replaceAll(/(?<="description": ?")/g, `Copy${copy} `)
    .replaceAll('"#/schemas/', `"#/schemas/${copy}_`);
  const { tools, schemas } = JSON.parse(own);
  for (const [name, schema] of Object.entries(schemas)) catalog.schemas[`${copy}_${name}`] = schema;
  for (const tool of tools.slice(0, size - catalog.tools.length)) {
    catalog.tools.push({ ...tool, name: `${tool.name}_copy${copy}` });
  }
}

function megabytes() {
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

const before = megabytes();
const began = performance.now();
const { indexInSteps } = await import('../../dist/search/index.js');
let pauseMs = 0;
const index = await inSlices(indexInSteps(catalog.tools, catalog), async (slice) => {
  const from = performance.now();
  const step = slice();
  pauseMs = Math.max(pauseMs, performance.now() - from);
  return step;
});
const ms = performance.now() - began;
const mb = megabytes() - before;
if (index.search('list', 1).length === 0) throw new Error(`Nothing was found among ${catalog.tools.length} tools.`);
console.log(JSON.stringify({ ms, mb, pauseMs }));
