import { describeHosts, onNode } from './suite.js';

await describeHosts(['node:http', 'Express', 'Fastify', 'Hono', "Hono's server alone"], onNode, {
  withWorkers: ['Hono'],
});
