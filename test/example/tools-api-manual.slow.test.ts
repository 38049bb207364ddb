import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, CLI, project } from '../support/project.js';

test("the manual's curl examples make and run a tool of each method", async () => {
  const made = project();
  made.link('date-fns');
  const service = (role) => made.start(process.execPath, [join(CHECKOUT, 'scripts/bench/services.js'), role]);
  const [web, rpc] = await Promise.all([service('web'), service('rpc')]);
  const egress = { allow: [web, rpc].map(({ url }) => new URL(url).host) };
  made.write({
    'toolc.yaml': { version: 1, name: 'sample', egress, sdk: { packages: [{ name: 'date-fns', shared: true }] } },
  });
  const server = await made.serve();

  const manual = readFileSync(join(CHECKOUT, 'docs/tools-api.md'), 'utf8');
  const script = [...manual.matchAll(/```sh\n(.*?)```/gs)]
    .map(([, lines]) => lines)
    .join('')
    .replace('npx toolc', `node '${CLI}'`)
    .replace('http://127.0.0.1:8787', server.url)
    .replace(/https:\/\/(\w+)\.example\.com/g, (_, name) => (name === 'grpc' ? rpc : web).url);
  const { code, stdout } = await made.run('bash', ['-ec', `curl() { command curl "$@"; echo; }\n${script}`]);
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  const { data: documented } = JSON.parse(/```json\n(.*?)```/s.exec(manual)[1]);
  expect(code).toBe(0);
  expect(answers.map((it) => it.data)).toMatchObject([
    { ...documented, duration: expect.any(Number) },
    ...['http', 'graphql', 'soap', 'grpc', 'llm', 'sdk'].map((executionMethod) => ({ executionMethod, version: 1 })),
    { id: 'rec_1', status: 'open' },
    { record: { id: 'rec_1' } },
    { Got: { id: 'rec_1' } },
    { id: 'rec_1' },
    'rec_1',
    true,
    { tools: [{ name: 'list_records', class: 'read' }] },
  ]);
});
