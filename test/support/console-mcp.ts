import { MARKUP, SETTINGS, taking } from './console.js';
import { tool } from './project.js';

const text = { type: 'string' };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const WHERE = JSON.stringify({
  message: `Where to? ${MARKUP}`,
  schema: {
    type: 'object',
    properties: { folder: { type: 'string', minLength: 3 }, notify: { type: 'boolean', default: true } },
    required: ['folder'],
  },
});
const WHY = JSON.stringify({ message: 'Why?', schema: { type: 'object', properties: { reason: text } } });

function withFiles(name, definition, handler) {
  const source = `import { image, link, withContent } from 'toolc/runtime';\nexport default ${handler};\n`;
  return { ...tool(name, definition), [`tools/${name}.ts`]: source };
}

/** Resources, prompts, questions and tasks. A write adds a line to writes.log, and a task waits for the file `go`. */
export const OFFERING = {
  'toolc.yaml': { ...SETTINGS, console: true },
  ...tool('list_notes', { scopes: ['READ'] }, `() => ['garden', 'garage', 'kitchen']`),
  ...tool(
    'read_note',
    {
      title: 'A note',
      scopes: ['READ'],
      resource: 'notes://by-name/{name}',
      complete: { name: 'list_notes' },
      ...taking({ name: { ...text, maxLength: 20 } }, { required: ['name'] }),
    },
    `({ name }) => (name === 'none' ? null : { name, text: ${JSON.stringify(MARKUP)} })`,
  ),
  ...tool('read_ledger', { scopes: ['ADMIN'], resource: 'notes://ledger' }, '() => "The ledger"'),
  ...tool(
    'read_folder',
    { scopes: ['WRITE'], resource: 'notes://folder' },
    `(_, { ask }) => ask(${WHERE}).then((it) => it.content)`,
  ),
  ...withFiles(
    'latest_note',
    { scopes: ['READ'] },
    `() => withContent('See the link', image('${PIXEL}', 'image/png'), link('notes://by-name/{name}', { name: 'a café' }, { size: 12 }))`,
  ),
  ...tool(
    'move_note',
    { class: 'operator', scopes: ['ADMIN'], ...taking({ folder: text }) },
    `async (input, { ask }) => {
      const [where, why] = await Promise.all([ask(${WHERE}), ask(${WHY})]);
      (await import('node:fs')).appendFileSync('writes.log', input.folder + '\\n');
      return { where, why };
    }`,
  ),
  ...tool(
    'rebuild',
    { class: 'write', scopes: ['WRITE'], task: true, timeout: '2h', ...taking({ go: text }) },
    `async ({ go }, { ask, progress, signal }) => {
      const [{ existsSync }, { setTimeout }] = [await import('node:fs'), await import('node:timers/promises')];
      progress(1, 4);
      while (!existsSync(go)) await setTimeout(20, undefined, { signal });
      return ask(${WHERE});
    }`,
  ),
  'prompts/pixel.png': Buffer.from(PIXEL, 'base64'),
  'prompts/review.yaml': {
    name: 'review',
    title: 'Review a note',
    description: 'Asks for a review of one note.',
    scopes: ['READ'],
    arguments: {
      note: { description: 'Which note', required: true, complete: 'list_notes' },
      tone: { enum: ['kind', 'blunt'], default: 'kind' },
    },
    messages: [
      { text: 'Review {{note}}, and be {{tone}}.' },
      { resource: 'notes://by-name/{{note}}' },
      { role: 'assistant', image: './pixel.png' },
    ],
  },
  'prompts/audit.yaml': { name: 'audit', description: 'Audits.', scopes: ['ADMIN'], messages: [{ text: 'Audit.' }] },
};
