import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { client } from '../../support/http.js';
import { CLI } from '../../support/project.js';

/** Waits for what a loaded machine may be slow to bring about. */
export const eventually = (read) => expect.poll(read, { timeout: 40_000, interval: 50 });

export const keyed = (key) => ({ 'idempotency-key': key });

/** An answer in a word: `ok`, `replayed` or the error's code. */
export function wordOf({ status, headers, body }) {
  if (status !== 200) return body.code;
  return headers.has('x-idempotent-replayed') ? 'replayed' : 'ok';
}

export function tally(words) {
  const counts = {};
  for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

/** Maps `items`, with `width` of them under way at once. */
export async function inParallel(items, width, work) {
  const queue = items.entries();
  const results = [];
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item, index);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results;
}

/** The project on an empty database of its own, for the test that asks for it. */
export async function deploy(project, store) {
  const database = await store.createDatabase();
  const env = { ...database.env, RUNS: project.path(`runs-${randomUUID()}`) };
  writeFileSync(env.RUNS, '');
  const node = (args, changes = {}) => project.run(process.execPath, args, { ...env, ...changes });
  const toolc = (...args) => node([CLI, ...args]);
  return {
    database,
    node,
    runsFile: env.RUNS,
    toolc,
    async key(...options) {
      const rate = options.includes('--rate') ? [] : ['--rate', '100000000'];
      const { code, stdout, stderr } = await toolc('keys', 'create', '--scopes', 'WORK', ...rate, ...options);
      expect(code, stderr).toBe(0);
      return stdout.trim();
    },
    async start(changes = {}) {
      const server = await project.serveBuilt({ ...env, ...changes });
      onTestFinished(() => server.stop());
      return {
        ...server,
        as: (key) => client(server.url, key),
        readiness: async () => (await client(server.url).get('/readyz')).status,
      };
    },
    /** The `id` of each run of a handler so far. */
    runs: () => readFileSync(env.RUNS, 'utf8').split('\n').slice(0, -1),
    /** Lets the calls with this `id` past whatever their `act` holds them at. */
    allow: (id) => writeFileSync(`${env.RUNS}.${id}`, ''),
  };
}

/** A deployment with one server, and a client of it. */
export async function serving(project, store, ...keyOptions) {
  const site = await deploy(project, store);
  const key = await site.key(...keyOptions);
  const server = await site.start();
  return { site, key, server, api: server.as(key) };
}
