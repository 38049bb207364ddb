import { beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';

const TOKEN = 'shop-token-123456';
const SETTINGS = {
  'toolc.yaml': {
    version: 1,
    name: 'sample',
    apis: { shop: { baseUrl: 'https://shop.example.com', auth: { type: 'bearer', token: { env: 'SHOP_TOKEN' } } } },
    sdk: { packages: ['date-fns', { name: 'shop-sdk' }, 'shout', 'absent'] },
  },
};
const PACKAGES = {
  'node_modules/shop-sdk/package.json': { type: 'module', exports: { import: './index.js' } },
  'node_modules/shop-sdk/index.js': `
    class Orders {
      constructor(token) { this.token = token; }
      async list(...args) { console.error(this.token); return { args, length: this.token.length, id: 2n ** 64n }; }
    }
    export default class Shop { constructor({ token }) { this.orders = new Orders(token); } }
    export const environment = () => ({ names: Object.keys(process.env) });
    export const refuse = () => { throw new Error('No such order'); };
    export const spin = () => { for (;;); };
    export const quit = () => process.exit(1);
    export const large = () => 'x'.repeat(11 << 20);`,
  'node_modules/shout/package.json': { main: 'index.js' },
  'node_modules/shout/index.js': 'Object.assign(module.exports, { up: (text) => ({ text: text.toUpperCase() }) });',
};

const parameter = (key) => ({ type: 'parameter', key });
const literal = (value) => ({ type: 'literal', value });
const strings = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
const calling = (packageName, methodPath, ...args) => ({ packageName, call: { methodPath, args } });

const FAILING = [
  ['refuse', calling('shop-sdk', 'refuse'), 422, 'No such order'],
  ['quit', calling('shop-sdk', 'quit'), 502, 'worker stopped'],
  ['large', calling('shop-sdk', 'large'), 502, 'larger than 10 MB'],
  ['absent', calling('absent', 'run'), 502, 'not installed'],
  ['missing', calling('shop-sdk', 'no.such'), 502, 'no function no.such'],
  ['inherited', calling('shop-sdk', 'refuse.call'), 502, 'no function refuse.call'],
];

const made = sharedProject(
  Object.assign(
    { ...SETTINGS, ...PACKAGES },
    tool('days', {
      input: strings('from', 'to'),
      sdk: calling('date-fns/differenceInDays', 'differenceInDays', parameter('to'), parameter('from')),
    }),
    tool('orders', {
      api: 'shop',
      input: strings('status', 'tag', 'page'),
      sdk: {
        ...calling(
          'shop-sdk',
          'orders.list',
          { type: 'object', properties: { status: parameter('status'), tag: parameter('tag') } },
          { type: 'array', items: [literal(1), parameter('tag'), parameter('status')] },
          parameter('page'),
        ),
        imports: [{ name: 'Client', isDefault: true }],
        construct: {
          className: 'Client',
          args: [{ type: 'object', properties: { token: { type: 'credential', key: 'token' } } }],
        },
      },
    }),
    tool('shout', { sdk: calling('shout', 'up', literal('hey')) }),
    tool('environment', { sdk: calling('shop-sdk', 'environment') }),
    tool('spin', { timeout: '1s', sdk: calling('shop-sdk', 'spin') }),
    ...FAILING.map(([name, sdk]) => tool(name, { sdk })),
  ),
);
made.link('date-fns');
made.env.SHOP_TOKEN = TOKEN;

let server;
let api;
beforeAll(async () => {
  server = await made.serve();
  api = client(server.url, await made.key('--scopes', '', '--rate', '99999'));
});
const data = async (name, input = {}) => {
  const { body } = await api.action(name, input);
  return body.data ?? body;
};

test("calls a function of the project's package, be it a module or CommonJS", async () => {
  expect(await data('days', { from: '2024-01-01', to: '2024-01-31' })).toBe(30);
  expect(await data('shout')).toEqual({ text: 'HEY' });
});

test('constructs a class with a credential, and leaves absent arguments out', async () => {
  const status = '"); process.exit(1); ("';
  expect(await data('orders', { status })).toEqual({
    args: [{ status }, [1, status]],
    length: TOKEN.length,
    id: '18446744073709551616',
  });
});

test('a package has an empty environment, and cannot print to the log', async () => {
  await data('orders');
  expect(await data('environment')).toEqual({ names: [] });
  expect(server.log()).not.toContain(TOKEN);
});

test.each(FAILING)('%s fails, and the next call works', async (name, _, status, message) => {
  expect(await api.action(name, {})).toMatchObject({ status, text: expect.stringContaining(message) });
  expect(await data('shout')).toEqual({ text: 'HEY' });
});

test('an endless loop ends at the timeout', async () => {
  expect(await data('spin')).toMatchObject({ code: 'timeout' });
  expect(await data('shout')).toEqual({ text: 'HEY' });
});

test('a definition that could not run, or has a part that would be ignored, is refused', async () => {
  const imports = [{ name: 'up' }, { name: 'down' }];
  const cases = [
    [{ sdk: calling('left-pad', 'pad') }, 'left-pad is not listed'],
    [{ sdk: calling('shout/../other', 'up') }, '"shout/../other" is not the name of an npm package'],
    [{ sdk: calling('fs', 'stat') }, '"fs" is not the name of an npm package'],
    [{ sdk: calling('shout', 'up', { type: 'array', items: [parameter('word')] }) }, '"word" names no argument'],
    [{ sdk: calling('shout', 'up'), input: strings('spare') }, 'Nothing uses the argument spare'],
    [{ sdk: calling('shout', 'up', { type: 'credential', key: 'key' }), api: 'shop' }, 'no credential "key"'],
    [{ sdk: calling('shout', 'up'), api: 'shop' }, '"api" would be ignored'],
    [{ sdk: { ...calling('shout', 'up'), imports } }, 'Nothing uses the import down'],
    [{ sdk: { ...calling('shout', 'aside'), imports } }, 'aside is not imported'],
    ...['constructor', '__proto__', 'prototype', 'run()'].map((key) => [
      { sdk: calling('shout', `up.${key}`) },
      `cannot hold "${key}"`,
    ]),
  ];
  const faulty = project(Object.assign({ ...SETTINGS }, ...cases.map(([it], index) => tool(`case${index}`, it))));
  const { code, stdout, stderr } = await faulty.toolc('generate');
  expect(code).not.toBe(0);
  for (const [, message] of cases) expect(stdout + stderr).toContain(message);
});
