import { describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { CLI, project } from '../support/project.js';
import { PROJECT, SOURCES } from './samples.js';

const onWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const unquoted = (text) => text.replace(/["'](\d{4}-\d\d-\d\d|NO|on|12:30)["']/g, '$1');
const FOLDER = 'Mes outils (été) #1 100%';

const savedAs = (change, files = PROJECT) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

function replaced(text, ...pairs) {
  for (const [old] of pairs) expect(text).toMatch(old);
  return pairs.reduce((result, [old, now]) => result.replace(old, now), text);
}

describe('a project', () => {
  async function compiled(files) {
    const made = project(files);
    await made.must('generate');
    return ['catalog.json', 'types.ts', 'openapi.json'].map((name) => made.read(`generated/${name}`));
  }

  test('compiles to the same bytes with a BOM, CRLF, anchors and unquoted dates', async () => {
    const anchored = replaced(PROJECT['tools/book.yaml'], ['from: {', 'from: &day {'], [/to: .*/, 'to: { <<: *day }']);
    const plain = await compiled(PROJECT);
    expect(plain[0]).toContain('Le jour, à Zürich.\\nJamais');
    const files = savedAs((text) => onWindows(unquoted(text)), { ...PROJECT, 'tools/book.yaml': anchored });
    expect(await compiled(files)).toEqual(plain);
  });

  test('is built and served from folders with spaces, accents and signs', async () => {
    const handler = onWindows('export default (input) => input;\n');
    const { 'toolc.yaml': settings, ...tools } = { ...PROJECT, 'tools/book.ts': handler, 'tools/menu.ts': handler };
    const moved = Object.entries(tools).map(([path, text]) => [`${FOLDER}/${path.replace('/', `/${FOLDER}/`)}`, text]);
    const made = project({ [`${FOLDER}/toolc.yaml`]: settings, ...Object.fromEntries(moved) });
    const within = ['-c', 'cd "$0" && exec "$@"', FOLDER, process.execPath];
    const inside = (...args) => made.run('sh', [...within, CLI, ...args]);
    for (const command of ['generate', 'build']) expect(await inside(command)).toMatchObject({ code: 0 });
    const key = (await inside('keys', 'create', '--scopes', 'BOOK')).stdout.trim();
    for (const args of [[CLI, 'serve', '--port', '0'], ['build/server.js']]) {
      const { url } = await made.start('sh', [...within, ...args], { PORT: '0', TOOLC_STATE_DIR: '.toolc' });
      expect((await client(url, key).action('book')).body).toEqual({ data: { from: '2025-01-02', to: '2025-01-02' } });
    }
  });

  test('has no changes against its own catalog.json, however that was saved, unless it is damaged', async () => {
    const made = project(PROJECT);
    await made.must('generate');
    made.write({ [`${FOLDER}/old.json`]: onWindows(made.read('generated/catalog.json')) });
    expect(await made.must('breaking', '--against', `${FOLDER}/old.json`)).toContain('No changes');
    made.write({ 'damaged.json': replaced(made.read('generated/catalog.json'), ['12.5', '"N/A"']) });
    const refused = await made.toolc('breaking', '--against', 'damaged.json');
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('"tools" is missing or damaged') });
  });
});

test.each(Object.entries(SOURCES))(
  '%s imports alike from Windows, and from such a folder',
  async (name, [kind, text]) => {
    async function imported(path, source, save) {
      const made = project({ 'toolc.yaml': save('version: 1\nname: sample\n'), [path]: save(source) });
      await made.must('import', kind, path, '--api', 'cafe');
      return made.must('export', 'mcp');
    }
    const plain = await imported(name, text, String);
    expect(plain).toContain('Réserve une table au café.');
    const typed = () =>
      replaced(unquoted(text), [/schema:\n/, 'schema: &day\n'], [/schema:\n( {12}.*\n)+/, 'schema: *day\n']);
    expect(await imported(`${FOLDER}/${name}`, name.endsWith('.yaml') ? typed() : text, onWindows)).toBe(plain);
  },
);
