import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { CHECKOUT, sharedProject } from '../support/project.js';

const SUITE = join(CHECKOUT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const CALLS = ['simple-text', 'image', 'audio', 'embedded-resource', 'mixed-content', 'error', 'with-progress'];
const BOTH = [
  'tools-list',
  ...CALLS.map((it) => `tools-call-${it}`),
  'dns-rebinding-protection',
  'json-schema-2020-12',
];
const SCENARIOS = {
  '2025-11-25': [...BOTH, 'server-initialize', 'ping'],
  '2026-07-28': [
    ...BOTH,
    'server-stateless',
    'caching',
    'server-sse-multiple-streams',
    'http-header-validation',
    'http-custom-header-server-validation',
  ],
};

const made = sharedProject();
let server;
beforeAll(async () => {
  cpSync(join(import.meta.dirname, 'fixtures/conformance'), made.dir, { recursive: true });
  server = await made.serve();
});

test.each(Object.entries(SCENARIOS).flatMap(([version, names]) => names.map((name) => [name, version])))(
  'the official conformance suite passes %s in %s',
  async (scenario, version) => {
    const options = [
      '--url',
      `${server.url}/v1/mcp`,
      '--spec-version',
      version,
      '--scenario',
      scenario,
      '--expected-failures',
      'expected-failures.yaml',
    ];
    const { code, stdout, stderr } = await made.run(process.execPath, [
      '--import',
      './with-glob.mjs',
      SUITE,
      'server',
      ...options,
    ]);
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/Passed: [1-9]/);
  },
);
