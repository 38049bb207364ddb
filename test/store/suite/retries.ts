import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { eventually, keyed, serving, wordOf } from '../support/deployment.js';

const isReplay = ({ headers }) => headers.get('x-idempotent-replayed') === 'true';
const rpc = (name, args) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });

const REST = {
  read: (answer) => ({
    code: answer.body.code ?? 'ok',
    said: answer.body.message ?? answer.body.data,
    isReplay: isReplay(answer),
  }),
  body: (_name, args) => args,
};
const CALL = { ...REST, tool: 'save', path: (name) => `/v1/ai/tools/${name}/call` };
const ACTION = { ...REST, tool: 'save', path: (name) => `/v1/actions/${name}` };
const MCP = {
  tool: 'save',
  path: () => '/v1/mcp',
  body: rpc,
  read(answer) {
    const { isError, content } = answer.body.result;
    return { code: isError ? content[0].text.split(':')[0] : 'ok', said: content[0].text, isReplay: isReplay(answer) };
  },
};
const ROUTES = { 'the call route': CALL, actions: ACTION, 'a send tool': { ...ACTION, tool: 'mail' }, MCP };
const CARRIERS = {
  header: (args, key) => [args, keyed(key)],
  argument: (args, key) => [{ ...args, idempotency_key: key }, {}],
};

export function retries(project, store) {
  for (const [routeName, route] of Object.entries(ROUTES)) {
    test.each(Object.keys(CARRIERS))(`every row of the table, on ${routeName}, by %s`, async (carrier) => {
      const { site, key, server } = await serving(project, store, '--can-send');
      let { url } = server;
      // The key is the call's id.
      async function send(args, name = route.tool, signal = undefined) {
        const [sent, more] = CARRIERS[carrier](args, args.id);
        const headers = { authorization: `Bearer ${key}`, ...more };
        const body = JSON.stringify(route.body(name, sent));
        const response = await fetch(url + route.path(name), { method: 'POST', headers, body, signal });
        return route.read({ headers: response.headers, body: await response.json() });
      }
      const codeOf = async (...call) => (await send(...call)).code;

      for (const [args, code] of [
        [{ id: 'result', note: 'é \0 \ud800 <<' }, 'ok'],
        [{ id: 'refusal', act: 'refuse' }, 'unprocessable'],
      ]) {
        const first = await send(args);
        expect(first).toMatchObject({ code, isReplay: false });
        expect(await codeOf({ ...args, copies: 2 })).toBe('idempotency_key_reused');
        expect(await codeOf(args, 'save_other')).toBe('idempotency_key_reused');
        expect(await send(args)).toEqual({ ...first, isReplay: true });
      }

      const hangUp = new AbortController();
      const slow = { id: 'slow', act: 'wait' };
      const abandoned = send(slow, route.tool, hangUp.signal).catch((error) => error.name);
      await eventually(site.runs).toContain('slow');
      hangUp.abort();
      expect(await abandoned).toBe('AbortError');
      expect(await codeOf(slow)).toBe('tool_call_in_progress');
      expect(await codeOf({ ...slow, copies: 2 })).toBe('idempotency_key_reused');
      site.allow('slow');
      await eventually(() => send(slow)).toMatchObject({ code: 'ok', isReplay: true });
      expect(JSON.stringify((await send(slow)).said)).toMatch(/wasAborted\\?":false/);

      expect(await codeOf({ id: 'crash', act: 'crash' })).toBe('internal_error');
      expect(await codeOf({ id: 'crash', act: 'crash' })).toBe('idempotency_outcome_unknown');
      expect(await codeOf({ id: 'late', act: 'wait' }, 'save_quickly')).toBe('timeout');
      await eventually(site.runs).toContain('late');
      site.allow('late');
      expect(await codeOf({ id: 'late', act: 'wait' }, 'save_quickly')).toBe('idempotency_outcome_unknown');

      expect(await codeOf({ id: 'refused' }, 'save_as_admin')).toBe('forbidden');
      expect(await codeOf({ id: 'refused', copies: 'many' })).toBe('unprocessable');
      expect(await codeOf({ id: 'refused' }, 'save_confirmed')).toBe('reauth_required');
      expect(await send({ id: 'refused' })).toMatchObject({ code: 'ok', isReplay: false });
      for (const [act, code] of Object.entries({ need_scope: 'forbidden', stub: 'not_implemented' })) {
        expect(await codeOf({ id: act, act })).toBe(code);
        site.allow(act);
        expect(await send({ id: act, act })).toMatchObject({ code: 'ok', isReplay: false });
      }

      expect(await codeOf({ id: 'required' }, 'save_keyed')).toBe('ok');
      const bare = await server
        .as(key)
        .send('POST', route.path('save_keyed'), route.body('save_keyed', { id: 'bare' }));
      expect(route.read(bare).code).toBe('idempotency_key_required');

      const lost = { id: 'lost', act: 'wait' };
      const cutOff = send(lost).catch(() => 'cut off');
      await eventually(site.runs).toContain('lost');
      await server.stop();
      expect(await cutOff).toBe('cut off');
      ({ url } = await site.start());
      expect(await codeOf(lost)).toBe('tool_call_in_progress');
      await site.database.execute('update claims set deadline = deadline - 31000');
      expect(await codeOf(lost)).toBe('idempotency_outcome_unknown');
      expect(await send(slow)).toMatchObject({ code: 'ok', isReplay: true });

      expect(site.runs().join(' ')).toBe('result refusal slow crash late refused need_scope stub required lost');
    });
  }

  describe('a key', () => {
    test('knows its arguments after decoding and defaults, in any order and on any route', async () => {
      const { site, api } = await serving(project, store);
      const first = await api.action('save', { id: 'a', place: { x: 1, y: 2 } }, keyed('k'));
      expect(first.body.data.input).toEqual({ id: 'a', copies: 1, place: { x: 1, y: 2 } });
      for (const args of [
        { place: { y: 2, x: 1 }, copies: 1, id: 'a' },
        { id: 'a', note: null, act: null, copies: null, place: { x: 1, y: 2 } },
        { id: 'a', place: '{"y":2,"x":1}' },
      ]) {
        const again = await api.call('save', { ...args, idempotency_key: 'k' });
        expect([wordOf(again), again.body.data.result]).toEqual(['replayed', first.body.data]);
        expect(wordOf(await api.send('POST', '/v1/mcp', rpc('save', args), keyed('k')))).toBe('replayed');
      }
      const other = await api.call('save', { id: 'a', place: { x: 2, y: 1 } }, keyed('k'));
      expect([other.status, wordOf(other)]).toEqual([409, 'idempotency_key_reused']);
      expect(site.runs()).toEqual(['a']);
    });

    test('comes from the header before the argument, and is hidden from the handler', async () => {
      const { site, api } = await serving(project, store);
      const first = await api.action('save', { id: 'a', idempotency_key: 'inner' }, keyed('outer'));
      expect(first.body.data.input).toEqual({ id: 'a', copies: 1 });
      expect(wordOf(await api.call('save', { id: 'a' }, keyed('outer')))).toBe('replayed');
      expect(wordOf(await api.call('save', { id: 'b' }, keyed('inner')))).toBe('ok');
      for (const key of ['two words', 'k'.repeat(256)])
        expect(wordOf(await api.call('save', { id: 'c' }, keyed(key)))).toBe('bad_request');
      expect(site.runs()).toEqual(['a', 'b']);
    });

    test('is bound to the credential', async () => {
      const { site, server, api } = await serving(project, store);
      const callers = [api, server.as(await site.key()), server.as(await site.key('--org', 'other'))];
      const round = () => Promise.all(callers.map((caller) => caller.action('save', { id: 'a' }, keyed('k'))));
      const [first, second] = [await round(), await round()];
      expect(first.map(wordOf)).toEqual(['ok', 'ok', 'ok']);
      expect(second.map(({ text }) => text)).toEqual(first.map(({ text }) => text));
      expect(site.runs()).toHaveLength(3);
    });

    test('is not stored for a read, and a write without one runs every time', async () => {
      const { site, api } = await serving(project, store);
      for (let round = 0; round < 2; round++) {
        expect(wordOf(await api.call('look', { id: 'read' }, keyed('k')))).toBe('ok');
        expect(wordOf(await api.call('save', { id: 'write' }))).toBe('ok');
      }
      expect(site.runs()).toEqual(['read', 'write', 'read', 'write']);
      expect(await site.database.rows('select id from claims')).toEqual([]);
    });

    test('is not used up by a call over the rate', async () => {
      const { site, key, api } = await serving(project, store, '--rate', '1');
      await api.get('/v1/me');
      expect(wordOf(await api.call('save', { id: 'a' }, keyed('k')))).toBe('rate_limit_exceeded');
      // A request does not wait long for the store, which may count it after the answer.
      await expect.poll(() => site.database.rows('select id from rate_windows'), { timeout: 20_000 }).toHaveLength(1);
      await site.database.execute('update rate_windows set resets_at = resets_at - 60000');
      expect(wordOf(await (await site.start()).as(key).call('save', { id: 'a' }, keyed('k')))).toBe('ok');
      expect(site.runs()).toEqual(['a']);
    });

    test('stays in progress for the whole timeout, however long its claim took', async () => {
      const { site, api } = await serving(project, store);
      // With these the server holds some of the rate in advance, so that the claim is the write that waits.
      for (let count = 0; count < 5; count++) await api.get('/v1/me');
      const letGo = await site.database.holdClaims();
      const first = api.call('save', { id: 'a', act: 'wait' }, keyed('k'));
      await setTimeout(1500);
      const freedAt = Date.now();
      await letGo();
      const deadline = async () => Number((await site.database.rows('select deadline from claims'))[0]?.deadline);
      await expect.poll(deadline, { timeout: 20_000 }).toBeGreaterThan(freedAt + 29_500);
      site.allow('a');
      expect(wordOf(await first)).toBe('ok');
    });
  });
}
