import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project, tool } from '../support/project.js';

test('generate notices every kind of change since its last run', async () => {
  const input = { properties: { id: { $ref: '../schemas/id.yaml' }, org_id: { type: 'string' } } };
  const made = project({
    'toolc.yaml': { version: 1, name: 'sample' },
    'schemas/id.yaml': { type: 'string' },
    ...tool('look', { input }),
  });
  const first = await made.toolc('generate');
  const again = await made.toolc('generate');
  expect(first.stdout).toContain('unbound-tenant');
  expect(again).toEqual({
    ...first,
    stderr: expect.stringContaining('1 tool: 0 generated files changed, 0 handler stubs'),
  });

  const changes = [
    () => made.write({ 'schemas/id.yaml': { type: 'number' } }),
    () => made.write(tool('other')),
    () => rmSync(made.path('tools/other.yaml')),
    () => made.write({ 'toolc.yaml': { version: 1, name: 'simple' } }),
    () => made.write({ 'tools/_setup.ts': 'export {};' }),
    () => made.write({ 'package.json': { private: true } }),
    () => made.write({ 'generated/types.ts': '' }),
    () => made.write({ 'generated/exports/gemini.json': '[]' }),
    () => rmSync(made.path('generated/openapi.json')),
    () => rmSync(made.path('tools/look.ts')),
    () => made.write({ 'node_modules/.cache/toolc/generated.json': '{', 'generated/types.ts': '' }),
  ];
  for (const change of changes) {
    change();
    expect((await made.toolc('generate')).stderr, String(change)).toMatch(/[1-9]\d* (generated|handler)/);
  }
  expect((await made.toolc('generate', '--check')).code).toBe(0);
});
