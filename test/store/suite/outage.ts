import { expect } from 'vitest';
import { eventually, keyed, wordOf } from '../support/deployment.js';

/** What must hold through any outage of the store, which `begin` and `end` bring about. */
export async function expectToRideOut({ site, server, api }, begin, end) {
  const save = (id, act = undefined) => api.action('save', { id, act }, keyed(id));
  const before = await save('before');
  const across = save('across', 'wait');
  await eventually(site.runs).toEqual(['before', 'across']);
  expect(await server.readiness()).toBe(200);

  await begin();
  site.allow('across');
  const refused = await Promise.all([save('during'), save('during'), save('during')]);
  expect(refused.map((it) => [it.status, wordOf(it)])).toEqual(Array(3).fill([503, 'service_unavailable']));
  expect(await server.readiness()).toBe(503);
  expect((await api.get('/healthz')).status).toBe(200);
  // The call that was under way has happened, so its caller is told so.
  expect(wordOf(await across)).toBe('ok');
  expect(site.runs()).toEqual(['before', 'across']);

  await end();
  await eventually(server.readiness).toBe(200);
  // A connection from before the outage may fail one more request.
  const onceServed = async (...call) => {
    let answer;
    await eventually(async () => {
      answer = await save(...call);
      return answer.status;
    }).not.toBe(503);
    return answer;
  };
  expect(wordOf(await onceServed('during'))).toBe('ok');
  expect(wordOf(await onceServed('during'))).toBe('replayed');
  expect((await onceServed('before')).text).toBe(before.text);
  expect((await onceServed('across', 'wait')).text).toBe((await across).text);
  expect(site.runs()).toEqual(['before', 'across', 'during']);

  // What could not be written at the time reaches the store, where other replicas find it.
  const { rows } = site.database;
  await eventually(() => rows('select id from claims where outcome is not null and expires_at > 0')).toHaveLength(3);
  await eventually(() => rows("select at from audit where outcome = 'ok'")).toHaveLength(3);
}
