// A project's tools in a Hono application on Node, in both of the ways that the manual shows.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { createServer } from './generated/server.js';

const app = new Hono();
if (process.argv[2] === 'mount') app.mount('/agent', createServer().fetch);
else {
  const tools = createServer({ basePath: '/agent' });
  app.all('/agent/*', (c) => tools.fetch(c.req.raw, c.env));
}

serve({ hostname: '127.0.0.1', port: 0, fetch: app.fetch }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}/agent`),
);
