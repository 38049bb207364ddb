// A project's tools on Bun's own server, as the manual shows.
import { createServer } from './generated/server.js';

console.log(Bun.serve({ hostname: '127.0.0.1', port: 0, fetch: createServer().fetch }).url.origin);
