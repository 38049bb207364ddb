import { describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { project, tool, typecheck } from '../../support/project.js';
import { WAYS } from './shop.js';

const OPTIONS = `const services = { price: (count: number) => count * 2 };
const basePath = '/agent';
const authenticate = ({ headers }: import('node:http').IncomingMessage) =>
  headers.authorization === 'Bearer own' ? { org: 'acme', subject: 'ann', scopes: [] } : null;`;

const HANDLER = `import type { Handler } from '../generated/types.js';
const price: Handler<'price'> = (_, { services, caller }) => {
  // @ts-expect-error
  services.missing;
  return [services.price(21), caller.org];
};
export default price;`;

const APPLICATION = `import Fastify, { type FastifyRequest } from 'fastify';
import { createServer as listen } from 'node:http';
import { createServer } from '../generated/server.js';
const tools = createServer({
  services: { price: (count) => count },
  authenticate: (_, request: FastifyRequest) => ({ org: request.hostname, subject: 'ann', scopes: [] }),
});
listen(tools);
Fastify().register(tools.fastify, { prefix: '/agent' });
// @ts-expect-error
createServer({ services: { price: 2 } });`;

describe.each([
  ['by name', 'export', 'module'],
  ['as its default', 'export default', 'module'],
  ['by name, in CommonJS', 'export', 'commonjs'],
  ['as its default, in CommonJS', 'export default', 'commonjs'],
])('a setup that exports its options %s', (_, keyword, type) => {
  const shop = () =>
    project({
      'package.json': { type },
      'toolc.yaml': { version: 1, name: 'shop' },
      ...tool('price'),
      'tools/price.ts': HANDLER,
      'tools/_setup.ts': `${OPTIONS}\n${keyword} { services, basePath, authenticate };`,
    });

  test.each(WAYS)('is used in %s', async (_, start) => {
    const { url } = await start(shop());
    expect(url).toMatch(/\/agent$/);
    expect((await client(url, 'own').action('price')).body).toEqual({ data: [42, 'acme'] });
    expect((await client(url, 'other').action('price')).status).toBe(401);
  });

  test('types the services, for handlers and for an application', async () => {
    const made = shop();
    made.write({ 'tools/_application.ts': APPLICATION });
    made.link('fastify');
    await made.must('generate');
    expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
  });
});
