import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { client } from '../support/http.js';
import { CHECKOUT, sharedProject } from '../support/project.js';

const SUITE = join(CHECKOUT, 'node_modules/@modelcontextprotocol/conformance');

/** Scenarios that cannot pass without a session, and what the suite makes of each. docs/mcp.md gives the reasons. */
const NEED_A_SESSION = {
  '2026-07-28': {},
  '2025-11-25': {
    'logging-set-level': 'FAILURE',
    'tools-call-with-logging': 'FAILURE',
    'resources-subscribe': 'FAILURE',
    'resources-unsubscribe': 'FAILURE',
    'tools-call-sampling': 'FAILURE',
    'tools-call-elicitation': 'FAILURE',
    'elicitation-sep1034-defaults': 'FAILURE',
    'elicitation-sep1330-enums': 'FAILURE',
    'server-sse-multiple-streams': 'WARNING',
    'server-sse-polling': 'WARNING',
    'server-session-lifecycle': 'INFO',
  },
};
/** The suite has no checks for it yet. */
const SKIPPED = { 'tasks-status-notifications': 'SKIPPED' };
/** A scenario stands as the first of these that any of its checks has. */
const STATUSES = ['FAILURE', 'WARNING', 'SUCCESS', 'SKIPPED', 'INFO'];

const made = sharedProject();
let server;
beforeAll(async () => {
  cpSync(join(import.meta.dirname, 'fixtures/conformance'), made.dir, { recursive: true });
  server = await made.serve();
  // The suite waits 1.5 s for a change, and the first tool that is stored has a worker to start.
  expect((await client(server.url).call('test_trigger_tool_change')).status).toBe(200);
});

describe.each([
  ['2026-07-28', 37],
  ['2025-11-25', 30],
])('the official suite for %s', (version, required) => {
  const requirements = parse(readFileSync(join(SUITE, `requirements/${version}.yaml`), 'utf8'));
  const unscored = requirements.not_scored.filter((it) => it.leg === 'server').map((it) => it.scenario);
  const expected = { ...NEED_A_SESSION[version], ...SKIPPED };
  const checks = {};

  beforeAll(async () => {
    const options = ['--url', `${server.url}/v1/mcp`, '--requirements', version, '--output-dir', version];
    await made.run(process.execPath, [
      '--import',
      './with-glob.mjs',
      join(SUITE, 'dist/index.js'),
      'server',
      ...options,
    ]);
    for (const folder of readdirSync(made.path(version)))
      checks[/^server-(.+)-\d{4}-\d\d-\d\dT/.exec(folder)[1]] = JSON.parse(
        made.read(`${version}/${folder}/checks.json`),
      );
  });

  test('requires as many scenarios as the manual says', () => {
    expect(requirements.server).toHaveLength(required);
  });

  test.each([...requirements.server, ...unscored].map((name) => [name, expected[name] ?? 'SUCCESS']))(
    '%s: %s',
    (name, status) => {
      const found = STATUSES.find((it) => checks[name].some((check) => check.status === it));
      expect(found, checks[name].flatMap((it) => it.errorMessage ?? []).join('\n')).toBe(status);
    },
  );
});

test('the manual names every scenario that does not pass', () => {
  const manual = readFileSync(join(CHECKOUT, 'docs/mcp.md'), 'utf8');
  const names = [...Object.values(NEED_A_SESSION), SKIPPED].flatMap(Object.keys);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
