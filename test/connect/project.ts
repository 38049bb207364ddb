import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll } from 'vitest';
import { tool } from '../support/project.js';

/** A server on loopback, for the file that asks for it. Gives its address. */
export async function listening(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  afterAll(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A project with two APIs at one vendor: `chat`, which each person connects, and `wiki`, which an organization does. */
export function connecting(vendor, authorizationUrl = `${vendor}/auth`) {
  const api = (per) => ({
    baseUrl: vendor,
    auth: {
      type: 'connection',
      authorizationUrl,
      tokenUrl: `${vendor}/token`,
      clientId: 'toolc',
      clientSecret: { env: 'CLIENT_SECRET' },
      scopes: ['openid', 'chat:read'],
      per,
    },
  });
  const whoami = (name) => tool(`${name}_me`, { api: name, http: { method: 'GET', path: '/me' } });
  return {
    'toolc.yaml': {
      version: 1,
      name: 'Office',
      scopes: { READ: 'Read' },
      roles: { member: ['READ'], owner: ['READ', 'CONNECTIONS_WRITE'] },
      apis: { chat: api('person'), wiki: api('organization') },
    },
    ...whoami('chat'),
    ...whoami('wiki'),
  };
}

/** Whose account a call used, or else the error's code. */
export async function accountUsed(agent, api = 'chat') {
  const { status, body, text } = await agent.call(`${api}_me`);
  return status === 200 ? /account-of-(\w+)/.exec(text)?.[1] : body.code;
}

export const linkFor = async (agent, api = 'chat') => (await agent.call(`${api}_me`)).body.connect_url;
