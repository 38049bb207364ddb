import { expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { project, tool } from '../../support/project.js';
import { entriesOf, eventually, shop } from './shop.js';

const FAILING = `(_, { log }) => {
  const request = { authorization: 'hunter2' };
  const error = Object.assign(new Error('refused'), { request, toJSON: () => request });
  error.cause = new Error('reset', { cause: error });
  const shared = { big: 1n };
  const job = { error, twice: [shared, shared] };
  job.self = job;
  log.debug('unwanted');
  log.warn('two\\nlines', { job, level: 'forged' });
  throw error;
}`;

test("entries are JSON lines with the request's id, and hold no more of an error than its stack", async () => {
  const made = project({ ...shop(), ...tool('fail', {}, FAILING) });
  const key = await made.key('--scopes', '');
  const server = await made.serve([], { TOOLC_LOG_LEVEL: 'INFO' });
  const { request_id } = (await client(server.url, key).call('fail')).body;

  const head = { time: expect.stringMatching(/^\d{4}-.*Z$/), request_id, tool: 'fail' };
  const error = expect.stringMatching(/^Error: refused\n.*Caused by Error: reset/s);
  const job = { error, twice: [{ big: '1' }, { big: '1' }], self: '[circular]' };
  await eventually(() => entriesOf(server)).toMatchObject([
    { ...head, level: 'warn', message: 'two\nlines', job },
    { ...head, level: 'error', error },
    { ...head, level: 'info', message: 'call', outcome: 'internal_error' },
  ]);
  expect(server.log()).not.toContain('hunter2');
});

test.each(['TOOLC_LOG_LEVEL', 'TOOLC_DRAIN_DELAY'])('a %s that means nothing stops the start', async (name) => {
  await expect(project(shop()).serve([], { [name]: 'much' })).rejects.toThrow(new RegExp(`with 2\n.*${name}`));
});
