import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { contractSuite } from '../../src/contract/index.js';
import { project, tool } from '../support/project.js';

test("a suite's own server keeps its connections through a slow check", async () => {
  const made = project({ 'toolc.yaml': { version: 1, name: 'sample' }, ...tool('ping', {}, '() => 1') });
  await made.must('generate');
  let port = 0;
  const suite = contractSuite(
    { catalog: JSON.parse(made.read('generated/catalog.json')), handlers: {} },
    {
      fetch(url, init) {
        port = Number(new URL(String(url)).port);
        return fetch(url, init);
      },
    },
  );
  onTestFinished(() => suite.close());
  for (const check of suite.checks) if (port === 0) await check.run();

  const socket = connect(port, '127.0.0.1');
  socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n');
  await once(socket, 'data');
  // Node's own limit is 5 s, and a second of grace.
  expect(await Promise.race([once(socket, 'close'), sleep(6500, 'open')])).toBe('open');
});
