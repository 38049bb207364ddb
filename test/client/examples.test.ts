import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/project.js';
import { APIS, examples } from './models.js';

const { run, expectDraft } = examples();

test('call.ts drafts a reply to each unread conversation', async () => {
  expect((await run('call.ts')).printed).toBe('drf_1: Pricing for 20 seats\ndrf_2: The CSV export is empty\n');
});

test.each(['openai.ts', 'ai-sdk.ts'])('in %s a model lists, corrects a refused draft, and finishes', (file) =>
  expectDraft(file, APIS.chat, 'format=openai&strict=true'),
);

test("the manual's code is the examples' text", () => {
  const read = (...path) => readFileSync(join(CHECKOUT, ...path), 'utf8');
  const pages = read('docs/client.md') + read('docs/frameworks.md');
  const blocks = [...pages.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);
  const files = readdirSync(join(CHECKOUT, 'examples')).map((file) => `// examples/${file}\n${read('examples', file)}`);
  expect(blocks.sort()).toEqual(files.sort());
});
