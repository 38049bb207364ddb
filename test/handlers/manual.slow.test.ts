import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reply, upstream } from '../methods/upstream.js';
import { client } from '../support/http.js';
import { CHECKOUT, sharedProject, tool, typecheck } from '../support/project.js';

/** A page's examples that start with their file's name. */
function filesOf(page) {
  const text = readFileSync(join(CHECKOUT, 'docs', page), 'utf8');
  const examples = [...text.matchAll(/^```\w+\n(?:\/\/|#) (tools\/\S+)\n(.*?)^```$/gms)];
  return Object.fromEntries(examples.map(([, path, source]) => [path, source]));
}

const carrier = await upstream(reply(200, { status: 'delivered' }));
const text = { type: 'string' };
const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const [byId, items] = [object({ id: text }), object({ items: { type: 'array', items: text } })];
const order = (name, definition) => ({
  [`tools/orders/${name}.yaml`]: {
    name,
    description: name,
    class: 'write',
    scopes: ['ORDERS'],
    input: byId,
    ...definition,
  },
});
const handler = (name, source) => ({
  [`tools/${name}.ts`]: `import type { Handler } from '../generated/types.js';
    const handler: Handler<'${name}'> = ${source};
    export default handler;`,
});

const handlers = filesOf('handlers.md');
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    scopes: { ORDERS: 'Orders', REFUND: 'Refund' },
    apis: { carrier: { baseUrl: carrier.url } },
  },
  ...handlers,
  ...filesOf('narrowing.md'),
  'tools/_setup.ts': handlers['tools/_setup.ts'] + filesOf('embedding.md')['tools/_setup.ts'],
  'tools/_sessions.ts': `export const sessions = {
    find: async (header?: string) => header ? { tenant: 'acme', id: 'u1', scopes: ['ORDERS'], region: 'us' } : null,
  };`,
  'tools/_orders.ts': `export const orders = {
    find: async (org: string, id: string) => (id === 'A1' ? { org, id } : undefined),
    cancel: (order: object, how: object) => ({ ...order, ...how }),
  };`,
  ...order('cancel_order', { input: object({ id: text, refund: { type: 'boolean' } }, ['id']) }),
  ...order('replace_order', { output: byId }),
  ...order('track_order', { class: 'read' }),
  ...tool('get_order', { input: byId, output: items }),
  ...handler('get_order', "() => ({ items: ['pen'] })"),
  ...tool('place_order', { class: 'write', input: items, output: byId, idempotency: 'required' }),
  ...handler('place_order', "({ items }) => ({ id: 'with ' + items })"),
  ...handler('list_depots', "({ region }): 'eu' | 'us' => region"),
  ...tool('now', { class: 'operator', scopes: ['ORDERS'], confirm: true }),
  ...handler('now', '(_, { services }) => services.clock().getTime()'),
});
await made.must('generate');

test('callTool runs tools as the manual says, and leaves nothing behind', async () => {
  made.write({
    'more.test.mjs': `import assert from 'node:assert/strict';
      import { callTool } from 'toolc/testing';
      assert.deepEqual(await callTool('replace_order', { id: 'A1' }), { id: 'with pen' });
      assert.deepEqual(await callTool('cancel_order', { id: 'A1' }, { org: 'acme' }), { org: 'acme', id: 'A1' });
      assert.equal(await callTool('list_depots', {}, { claims: { region: 'eu' } }), 'eu');
      assert.equal(await callTool('now', {}, { confirmed: true, services: { clock: () => new Date(5) } }), 5);
      assert.ok((await callTool('now', {}, { confirmed: true })) > 5);
      await assert.rejects(callTool('now'), { code: 'reauth_required' });
      await assert.rejects(callTool('now', {}, { confirmed: true, services: {} }), /clock is not a function/);
      await assert.rejects(callTool('cancel_order', { id: 'B2' }), { status: 422, message: /no such order/ });
      await assert.rejects(callTool('cancel_order', { id: 1 }), /Invalid arguments/);
      await assert.rejects(callTool('cancel_order', { id: 'A1' }, { scopes: [] }), { status: 403 });`,
  });
  made.link('tsx');
  const before = readdirSync(made.dir);
  expect(await made.run(process.execPath, ['more.test.mjs'])).toMatchObject({ code: 0, stderr: '' });
  const ran = await made.run(process.execPath, ['--import', 'tsx', 'tools/orders/cancel_order.test.ts']);
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining('pass 1') });
  expect(readdirSync(made.dir)).toEqual(before);
});

test('call, api and callTool are typed, and a context still passes for a plain one', async () => {
  made.write({
    'tools/_types.ts': `import type { Context } from 'toolc/runtime';
      import { callTool } from 'toolc/testing';
      import type { Handler, Scope, Services } from '../generated/types.js';
      declare const write: Handler<'cancel_order'>;
      const plain = (context: Context<Services, Scope>) => write({ id: 'A1' }, context);
      export const read: Handler<'track_order'> = async (_, context) => {
        const { call, api } = context;
        const items: string[] = (await call('get_order', { id: 'A1' })).items;
        await call('list_depots');
        // @ts-expect-error: a read calls no write
        await call('cancel_order', { id: 'A1' });
        // @ts-expect-error: it needs an id
        await call('get_order');
        // @ts-expect-error: there is no such API
        api('other');
        return [items, plain(context)];
      };
      export const onward: Handler<'cancel_order'> = (input, context) => read(input, context);
      export const id: string = (await callTool('replace_order', { id: 'A1' }, { scopes: ['ORDERS'] })).id;
      // @ts-expect-error: an id is text
      await callTool('get_order', { id: 1 });
      // @ts-expect-error: there is no such scope
      await callTool('now', {}, { scopes: ['OTHER'] });
      // @ts-expect-error: there is no such tool
      await callTool('other');`,
  });
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test("the manual's handlers work in a build", async () => {
  await made.must('build');
  const api = client((await made.serveBuilt()).url, 'session');
  const resultOf = async (...call) => (await api.call(...call)).body.data?.result;
  expect(await resultOf('replace_order', { id: 'A1', idempotency_key: 'one' })).toEqual({ id: 'with pen' });
  expect(await resultOf('track_order', { id: 'A/1' })).toEqual({ status: 'delivered' });
  expect(carrier.last.url).toBe('/parcels/A%2F1');
  expect(await resultOf('list_depots')).toBe('us');
  carrier.answers(reply(503, 'Down'));
  expect((await api.call('track_order', { id: 'A1' })).status).toBe(502);
});
