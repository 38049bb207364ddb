import { fileURLToPath } from 'node:url';
import type { FileTree } from '../../scratch-project.js';
import { syntheticCatalog } from '../catalog.js';

export const UPSTREAM = fileURLToPath(new URL('upstream.js', import.meta.url));

export const times = <T>(length: number, make: (n: number) => T): T[] => Array.from({ length }, (_, n) => make(n));

const baseUrl = { env: 'WEB' };
const SETTINGS = {
  console: true,
  roles: { member: ['*', 'TOOLS_AUDIT'] },
  databases: { shop: { url: { env: 'SHOP_DATABASE_URL' } } },
  apis: {
    upstream: { command: [process.execPath, UPSTREAM, 'mcp', '1'] },
    vendor: {
      baseUrl,
      auth: { type: 'connection', authorizationUrl: baseUrl, tokenUrl: { env: 'TOKEN_URL' }, clientId: 'bench' },
    },
  },
};

const text = { type: 'string' };
const COUNT = { properties: { count: { type: 'integer' } }, required: ['count'] };
const LINES = { properties: { lines: { type: 'array', items: { properties: { sku: text, note: text } } } } };
const LIST = '({ count }) => ({ items: Array.from({ length: count }, (_, n) => record(n)) })';
const COUNT_LINES = "({ lines }) => ({ done: 'lines_' + lines.length })";

function tool(name: string, definition: object, handler?: string): FileTree {
  return {
    [`tools/${name}.yaml`]: {
      name,
      description: `The ${name} tool.`,
      class: 'read',
      scopes: [],
      input: COUNT,
      ...definition,
    },
    ...(handler && {
      [`tools/${name}.ts`]: `import { record } from './_record.js';\nexport default async ${handler};`,
    }),
  };
}

/** A tool for each feature. At a `scale` of 1 they stand among 100 other tools, 10 resources and 10 prompts. */
export function featuresProject(scale: number): FileTree {
  const fields = times(30 * scale, (n) => `field_${n}`);
  const narrowing = {
    input: { properties: Object.fromEntries(fields.map((name) => [name, text])) },
    offer: fields.slice(0, 10 * scale),
    bind: Object.fromEntries(fields.slice(20 * scale).map((name) => [name, { value: name }])),
  };
  const noteAndPrompt = (n: number) => ({
    ...tool(`note_${n}`, { resource: `notes://folder${n}/{count}` }, LIST),
    [`prompts/review_${n}.yaml`]: {
      name: `review_${n}`,
      description: 'Review some notes.',
      scopes: [],
      arguments: { id: { complete: 'note_ids' } },
      messages: times(5 * scale, (at) => ({ resource: `notes://folder${at}/{{id}}` })),
    },
  });
  return Object.assign(
    syntheticCatalog(100 * scale, { settings: SETTINGS }),
    tool('records', {}, LIST),
    tool('picked', { pick: ['items.id', 'items.total.cents'] }, LIST),
    tool('narrowed', narrowing, '(input) => input'),
    tool('save', { class: 'write', input: LINES }, COUNT_LINES),
    tool('wipe', { class: 'write', input: LINES, confirm: true }, COUNT_LINES),
    tool(
      'refund',
      { class: 'send', input: LINES, propose: { scopes: ['WRITE_ORDERS'], returns: ['done'] } },
      COUNT_LINES,
    ),
    tool('job', { task: true }, LIST),
    tool('shown', { ui: './shown.html' }, LIST),
    {
      'tools/shown.html': `<!doctype html><title>App</title>${'<p class="row">A line of the page.</p>'.repeat(2500 * scale)}End`,
    },
    tool('forwarded', { api: 'upstream', mcp: { tool: 'list_records_0' } }),
    tool('queried', { sql: { database: 'shop', statement: 'select id, title from records limit :count' } }),
    tool('connected', { api: 'vendor', http: { method: 'GET', path: '/records/{count}' } }),
    tool(
      'calling',
      {},
      "({ count }, { call }) => { let last; for (let n = 0; n < count; n++) last = await call('get_order_0', { id: 'rec_' + n }); return last; }",
    ),
    tool(
      'asking',
      {},
      "({ count }, { ask }) => ({ done: 'answers_' + (await Promise.all(Array.from({ length: count }, (_, n) => ask({ message: 'Is ' + n + ' right?' })))).length })",
    ),
    tool('note_ids', { input: {} }, `() => Array.from({ length: ${1000 * scale} }, (_, n) => 'note_' + n)`),
    ...times(10 * scale, noteAndPrompt),
  );
}
