// One project that uses all that a host or a runtime could get wrong.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll } from 'vitest';
import { upstream } from '../methods/upstream.js';
import { PROTOS, SHOP_FILES, startShop } from '../support/grpc.js';
import { sharedProject, tool } from '../support/project.js';

export const BODY_LIMIT = 300_000;
export const TOKEN = 'shop-token-123456';
/** JavaScript's engine backtracks for years in the first branch, before the second matches. */
const EITHER = '^(?:(a+)+$|a+b)';

/** A key is `key-<subject>` or `key-<subject>-<rate>`, and a person is signed in by the cookie `login`. */
const SETUP = `
const header = (request, name) => (request instanceof Request ? request.headers.get(name) : request.headers[name]) ?? '';
export default {
  basePath: '/agent',
  bodyLimit: ${BODY_LIMIT},
  signInUrl: '/login',
  authenticate(request) {
    const [, subject, rate = 99999] = /^Bearer key-([a-z]+)(?:-(\\d+))?$/.exec(header(request, 'authorization')) ?? [];
    const scopes = ['WRITE', 'METRICS', 'TOOLS_READ', 'TOOLS_WRITE', 'TOOLS_EXECUTE'];
    return subject ? { org: 'acme', subject, scopes, rate: Number(rate) } : null;
  },
  authenticatePerson: (request) => (/login=yes/.test(header(request, 'cookie')) ? { org: 'acme', subject: 'pat', role: 'admin' } : null),
};`;

const WAIT = `async ({ text, ms }, { progress, signal, log }) => {
  log.info(text + ' began');
  progress(1, 2);
  await new Promise((resolve) => {
    setTimeout(resolve, ms);
    signal.addEventListener('abort', resolve);
  });
  log.info(text + (signal.aborted ? ' cancelled' : ' ended'));
  return { text };
}`;

const PACKAGE = {
  'node_modules/shop-sdk/package.json': {
    name: 'shop-sdk',
    version: '1.0.0',
    type: 'module',
    exports: { import: './index.js' },
  },
  'node_modules/shop-sdk/index.js': `
    import { env } from 'node:process';
    const names = () => Object.keys({ ...process.env, ...env, ...globalThis.Deno?.env.toObject(), ...globalThis.Bun?.env });
    export const greet = (text) => { console.log(text); console.error(text); return { text, names: names() }; };
    export const spin = () => { for (;;); };
    export const hog = () => { const all = []; while (all.length < 2000) all.push(Array.from({ length: 100000 }, () => 0.5)); };`,
};

const input = { properties: { text: { type: 'string' }, ms: { type: 'integer' }, n: { type: 'number' } } };
const text = { properties: { text: { type: 'string' } } };
const write = { class: 'write', scopes: ['WRITE'], input };
const calling = (methodPath, ...args) => ({ packageName: 'shop-sdk', call: { methodPath, args } });

/** It lasts for the file that asks for it. `shop` is a service that tools may reach, and `stranger` one that they may not. */
export async function hostedProject() {
  const [shop, stranger] = await Promise.all([upstream(), upstream()]);
  const made = sharedProject(
    Object.assign(
      { ...PACKAGE, ...SHOP_FILES, 'tools/_setup.ts': SETUP },
      { 'application.js': readFileSync(new URL('fixtures/application.js', import.meta.url)) },
      tool('echo', { input }, '(input) => input'),
      tool('large', { input }, "({ n }) => ({ text: 'é'.repeat(n) })"),
      tool('wait', { input }, WAIT),
      tool('wait_to_write', write, WAIT),
      tool('save', write, '(input) => ({ ...input, run: crypto.randomUUID() })'),
      tool('erase', { ...write, confirm: true }, "() => 'Erased'"),
      tool('mail', { ...write, class: 'send' }, "() => 'Sent'"),
      tool('either', { input: { properties: { text: { type: 'string', pattern: EITHER } } } }, '() => true'),
      tool('order', { api: 'shop', http: { method: 'GET', path: '/order' } }),
      tool('item', {
        api: 'items',
        input: text,
        grpc: { serviceName: 'Shop', methodName: 'GetItem', requestMapping: { name: '{text}' } },
      }),
      tool('script', { api: 'shop', input, code: 'return (await fetch(parameters.text)).json();' }),
      tool('script_spin', { timeout: '2s', code: 'for (;;);' }),
      tool('script_hog', { code: 'const all = []; for (;;) all.push(new Uint8Array(1 << 20));' }),
      tool('script_deep', { code: 'const down = () => down() + 1; return down();' }),
      tool('greet', { input: text, sdk: calling('greet', { type: 'parameter', key: 'text' }) }),
      tool('package_spin', { timeout: '2s', sdk: calling('spin') }),
      tool('package_hog', { timeout: '30s', sdk: calling('hog') }),
    ),
  );
  Object.assign(made.env, { SHOP_TOKEN: TOKEN, TOOLC_SECRET: 'a secret of at least thirty-two characters' });
  for (const name of ['express', 'fastify', 'hono', '@hono/node-server', 'tsx']) made.link(name);
  let items;
  beforeAll(async () => {
    items = await startShop(made.dir);
    made.write({
      'toolc.yaml': {
        version: 1,
        name: 'Hosted',
        console: true,
        scopes: { WRITE: 'Write notes' },
        roles: { admin: ['WRITE'] },
        sdk: { packages: ['shop-sdk'] },
        apis: {
          shop: { baseUrl: shop.url, auth: { type: 'bearer', token: { env: 'SHOP_TOKEN' } } },
          items: { baseUrl: items.url, protoDefinition: PROTOS },
        },
      },
    });
    await made.must('generate');
  });
  afterAll(() => items?.stop());
  return { made, shop, stranger };
}
