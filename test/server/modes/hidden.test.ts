import fc from 'fast-check';
import { compile } from 'toolc';
import { createToolServer } from 'toolc/server';
import { afterAll, expect, test, vi } from 'vitest';
import { sharedProject } from '../../support/project.js';
import { shop } from './shop.js';

const made = sharedProject(shop());
const servers = new Map();
afterAll(async () => {
  await Promise.all([...servers.values()].map((it) => it.close()));
  vi.unstubAllEnvs();
});

test('a catalog answers in every mode as one without the tools that the grant hides', async () => {
  vi.stubEnv('TOOLC_STATE_DIR', made.path('.toolc')).stubEnv('TOOLC_LOG_LEVEL', 'silent');
  const { catalog } = await compile(made.dir);
  const ran = [];
  const handlers = Object.fromEntries(
    catalog.tools.map(({ name }) => [name, async () => ({ default: () => ran.push(name) && name })]),
  );
  const authenticate = ({ headers }) => ({
    org: 'acme',
    subject: 'a',
    rate: 1e6,
    ...JSON.parse(headers.get('x-grant')),
  });
  async function answer(tools, grant, [path, body]) {
    const key = tools.map(({ name }) => name).join();
    if (!servers.has(key))
      servers.set(key, createToolServer({ catalog: { ...catalog, tools }, handlers }, { authenticate }));
    const init = {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: { 'x-grant': JSON.stringify(grant) },
    };
    const response = await servers.get(key).fetch(new Request(`http://localhost/v1/${path}`, init));
    return `${response.status} ${(await response.text()).replace(/"request_id":"[^"]*"/, '')}`;
  }

  const grants = fc.record({ scopes: fc.subarray(['WRITE', 'PAY', 'STAFF']), canSend: fc.boolean() });
  const words = ['order', 'mail', 'unlock', 'salary', 'payment', 'get', 'cancel', 'buyer', 'mail_order', 'payroll'];
  const queries = fc.shuffledSubarray(words, { minLength: 1, maxLength: 3 }).map((it) => it.join(' '));
  const property = fc.asyncProperty(grants, queries, fc.nat(), async (grant, query, choice) => {
    const isVisible = (tool) => /read|write/.test(tool.class) && tool.scopes.every((it) => grant.scopes.includes(it));
    const hidden = catalog.tools.filter((tool) => !isVisible(tool));
    const { name } = hidden[choice % hidden.length];
    const rpc = (mode, method, params = {}) => [`mcp?mode=${mode}`, { jsonrpc: '2.0', id: 1, method, params }];
    const calls = [
      ['search', 'search_tools', { query }],
      ['code', 'search_tools', { query }],
      ['search', 'call_read_tool', { name, arguments: { id: 1 } }],
      ['search', 'call_write_tool', { name, arguments: choice % 2 ? { id: 1 } : { wrong: 1 } }],
      [
        'code',
        'run_code',
        { code: `try { await tools.${name}({ id: 1 }) } catch (e) { return [e.message, Object.keys(tools)] }` },
      ],
    ];
    for (const request of [
      [`ai/tools?q=${query}&limit=50`],
      ...['search', 'code'].flatMap((mode) => [[`ai/tools?mode=${mode}`], rpc(mode, 'initialize')]),
      ...calls.flatMap(([mode, tool, sent]) => [
        [`ai/tools/${tool}/call?mode=${mode}`, sent],
        rpc(mode, 'tools/call', { name: tool, arguments: sent }),
      ]),
    ]) {
      const whole = await answer(catalog.tools, grant, request);
      expect(whole).toMatch(/^(200|404) /);
      expect(whole).toBe(await answer(catalog.tools.filter(isVisible), grant, request));
    }
    expect(ran).toEqual([]);
  });
  await fc.assert(property, { seed: 17, numRuns: 25 });
});
