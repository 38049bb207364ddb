import { statSync, symlinkSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { parse } from 'parse5';
import { expect, test } from 'vitest';
import { compile } from '../../dist/index.js';
import { develop } from '../support/console.js';
import { client } from '../support/http.js';
import { project, tool } from '../support/project.js';

const SETTINGS = { 'toolc.yaml': { version: 1, name: 'shop' } };
const withPage = (html, files = {}, ui = './page.html') =>
  project({ ...SETTINGS, ...tool('show', { ui }, '() => 1'), 'tools/page.html': html, ...files });

async function pageOf(made) {
  const { catalog, diagnostics } = await compile(made.dir);
  expect(diagnostics).toEqual([]);
  return catalog.pages['tools/page.html'];
}

const all = (node, name) => (node.childNodes ?? []).flatMap((it) => (it.tagName === name ? [it] : all(it, name)));

/** What the page's scripts pass to `say`, in their order. */
function said(html) {
  const heard = [];
  const scripts = all(parse(html), 'script').map(({ childNodes }) => childNodes[0].value);
  runInNewContext(scripts.join(';\n'), { say: (it) => heard.push(it) });
  return heard;
}

test('scripts, styles and images are written into the page', async () => {
  const made = withPage(
    `<link rel="stylesheet" href="a%20b.css?v=2" media="screen"><script defer src="late.js"></script>
     <script src="global.js"></script><script type="module">import './main.ts';</script>
     <template><img src="dot.png"></template><a href="other.html">Other</a>`,
    {
      'tools/a b.css': '@import "./more.css"; p { background: url(./dot.png) }',
      'tools/more.css': 'h1 { margin: 1px }',
      'tools/late.js': 'say("late")',
      'tools/global.js': 'var shared = "global"',
      'tools/main.ts': 'import word from "./word.js"; import "./own.css"; say(shared as string); say(word);',
      'tools/word.ts': 'export default "imported";',
      'tools/own.css': 'h2 { margin: 2px }',
      'tools/dot.png': new Uint8Array([0x89, 0xff, 0xfe, 0xfd]),
    },
  );
  const html = await pageOf(made);
  expect(said(html)).toEqual(['global', 'imported', 'late']);
  expect(html).toMatch(/^<!DOCTYPE html>/);
  expect(html).toContain(
    '<style media="screen">h1{margin:1px}p{background:url(data:image/png;base64,if/+/Q==)}</style>',
  );
  expect(html).toContain('<style>h2{margin:2px}</style>');
  expect(html).toContain('<img src="data:image/png;base64,if/+/Q==">');
  expect(html).toContain('<a href="other.html">');
  expect(await made.must('check')).not.toContain('orphaned');
});

test('no text in a script or a style ends its element, or keeps it from ending', async () => {
  const piece = fc.constantFrom(
    '</script>',
    '</SCRIPT ',
    '<!--',
    '-->',
    '<script>',
    '<Script ',
    '</style>',
    'é',
    '\\',
    '$&',
  );
  const texts = fc.sample(
    fc.array(piece, { minLength: 1, maxLength: 5 }).map((it) => it.join('')),
    { seed: 1, numRuns: 40 },
  );
  const tags = texts.map(
    (_, i) => `<script ${i % 2 ? 'type=module' : ''} src=${i}.js></script><link rel=stylesheet href=${i}.css>`,
  );
  const files = texts.flatMap((text, i) => [
    [`tools/${i}.js`, `say(${JSON.stringify(text)})`],
    [`tools/${i}.css`, `p::after { content: ${JSON.stringify(text)} }`],
  ]);
  const html = await pageOf(withPage(tags.join(''), Object.fromEntries(files)));
  expect(said(html)).toEqual(texts);
  expect(all(parse(html), 'body')[0].childNodes).toEqual([]);
});

test('what is not a script or a style sheet of the project stays as it is', async () => {
  const kept = [
    '<script type="application/json">{ "a": 1 }</script>',
    '<style type="text/other">@import "other";</style>',
    '<img src="data:image/gif;base64,AA==">',
  ];
  expect(await pageOf(withPage(`<body>${kept.join('')}`))).toContain(kept.join(''));
});

test('files with a BOM and CRLF give the same page', async () => {
  const files = {
    'tools/page.html':
      '<!doctype html>\n<pre>a\nb</pre>\n<script type=module src=a.js></script><link rel=stylesheet href=a.css>\n',
    'tools/a.js': 'import "./b.js";\nsay(`a\nb`);\n',
    'tools/b.js': '/*! A\n licence */\nsay(1);\n',
    'tools/b.css': '/*! B\n licence */\ni {\n  top: 0;\n}\n',
    'tools/a.css': '@import "b.css";\n/*! A\n licence */\np {\n  margin: 0;\n}\n',
  };
  const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  expect(await pageOf(withPage('', Object.fromEntries(saved)))).toBe(await pageOf(withPage('', files)));
});

test.each([
  ['app-too-large', 'x'.repeat(4 * 1024 * 1024 + 1), {}],
  ['app-too-large', '<img src=a.png>', { 'tools/a.png': new Uint8Array(3.5 * 1024 * 1024) }],
  ['app-file', '', {}],
  ['app-file', '\uFEFF \r\n', {}],
  ['app-page', '<b>'.repeat(600), {}],
  ['app-file', new Uint8Array([0xff, 0xfe, 0x3c, 0]), {}],
])('%s, case %#', async (code, html, files) => {
  expect((await compile(withPage(html, files).dir)).diagnostics).toMatchObject([{ code }]);
});

test('a link does not carry a file from outside the project into the page', async () => {
  const made = withPage('<script src="linked.js"></script>');
  symlinkSync(project({ 'outside.js': 'say(1)' }).path('outside.js'), made.path('tools/linked.js'));
  expect((await compile(made.dir)).diagnostics).toMatchObject([
    { message: expect.stringContaining('outside the project') },
  ]);
});

test('nor does an import, though a package may lie anywhere', async () => {
  const outside = project({ 'a.json': '"private"', 'a.png': 'private', 'a.css': 'p{top:0}', 'index.js': 'say(1)' });
  const up = `../../${outside.dir.split('/').at(-1)}`;
  const module = (code) => `<script type="module">${code}</script>`;
  const made = withPage('', { 'tools/_via.js': `export { default } from '${up}/a.json';` });
  made.link('workspace', outside.dir);
  symlinkSync(outside.path('a.css'), made.path('tools/linked.css'));
  for (const html of [
    module(`import a from '${up}/a.json'; say(a)`),
    module(`import a from '${outside.path('a.json')}'; say(a)`),
    module(`import a from './_via.js'; say(a)`),
    `<style>p { background: url("${up}/a.png") }</style>`,
    '<style>@import "linked.css";</style>',
  ]) {
    made.write({ 'tools/page.html': html });
    expect((await compile(made.dir)).diagnostics, html).toMatchObject([
      { severity: 'error', message: expect.stringContaining('outside the project') },
    ]);
  }
  made.write({ 'tools/page.html': module(`import 'workspace'`) });
  expect(said(await pageOf(made))).toEqual([1]);
});

test('a page that reads structuredContent is warned if it would get none', async () => {
  const script = (read) => ({
    'tools/_app.js': `import { App } from '@modelcontextprotocol/ext-apps';
      new App({ name: 'Sample', version: '1' }).ontoolresult = (result) => say(${read});`,
  });
  const made = withPage('<script type="module">import "./_app.js"</script>', script('result.content'));
  made.link('@modelcontextprotocol/ext-apps');
  const codes = async (files) => {
    made.write(files);
    return (await compile(made.dir)).diagnostics.map(({ code }) => code);
  };
  expect(await codes({})).toEqual([]);
  expect(await codes(script('result.structuredContent'))).toEqual(['app-no-data']);
  expect(await codes(tool('show', { ui: './page.html', trusted: true }))).toEqual(['app-no-data']);
  expect(await codes(tool('show', { ui: './page.html', trusted: true, output: { type: 'object' } }))).toEqual([]);
}, 30_000);

test('in a mode, the tools of an app have to be pinned', async () => {
  const made = withPage('<p>', { 'toolc.yaml': { version: 1, name: 'shop', mode: 'search' } });
  expect((await compile(made.dir)).diagnostics).toMatchObject([{ code: 'app-unlisted' }]);
  made.write(tool('show', { ui: './page.html', pinned: true }));
  expect((await compile(made.dir)).diagnostics).toEqual([]);
});

const IMPORTING = [
  '<script type="module" src="../web/a.js"></script>',
  { 'web/a.js': 'import "./b.css"', 'web/b.css': 'p{top:1px}' },
];

test('generate sees a change to a file that the page imports', async () => {
  const made = withPage(...IMPORTING);
  await made.must('generate');
  made.write({ 'web/b.css': 'p{top:2px}' });
  await made.must('generate');
  expect(made.read('generated/catalog.json')).toContain('p{top:2px}');
}, 30_000);

test('generate has nothing to do again for a page with a picture and a linked package', async () => {
  const made = withPage('<img src="a.png"><script type="module">import "workspace"; import "./b.css"</script>', {
    'tools/a.png': Buffer.of(0xff),
    'tools/b.css': '\uFEFFp{background:url(b.png)}',
    'tools/b.png': Buffer.of(0xfe),
  });
  made.link('workspace', project({ 'index.js': 'say(1)' }).dir);
  const lastRunTime = async () => {
    await made.must('generate');
    return statSync(made.path('node_modules/.cache/toolc/last-run')).mtimeMs;
  };
  expect(await lastRunTime()).toBe(await lastRunTime());
}, 30_000);

test('dev serves the page anew when such a file is saved, or comes after it was missing', async () => {
  const made = withPage(...IMPORTING);
  const dev = await develop(made);
  const api = client(dev.url, await made.key('--scopes', 'TOOLS_READ'));
  const read = { jsonrpc: '2.0', id: 1, method: 'resources/read', params: { uri: 'ui://apps/show' } };
  const served = () => expect.poll(async () => (await api.send('POST', '/v1/mcp', read)).text, { timeout: 20_000 });
  made.write({ 'web/b.css': 'p{top:2px}' });
  await served().toContain('p{top:2px}');
  made.write({ 'web/b.css': '@import "c.css";' });
  await expect.poll(dev.log, { timeout: 20_000 }).toContain('Still serving');
  made.write({ 'web/c.css': 'p{top:3px}' });
  await served().toContain('p{top:3px}');
}, 40_000);

test('breaking tells of what an app may newly reach, and of an app that is gone', async () => {
  const made = withPage('<p>One', tool('other', { ui: './page.html' }, '() => 1'));
  for (const args of ['init -q', 'add tools toolc.yaml', '-c user.name=a -c user.email=a@example.com commit -qm first'])
    await made.run('git', args.split(' '));
  const ui = { page: './page.html', csp: { connectDomains: ['https://api.example.com'] }, permissions: ['camera'] };
  made.write({ ...tool('show', { ui }), ...tool('other') });
  const { code, stdout } = await made.toolc('breaking', '--against', 'HEAD');
  expect(code).toBe(1);
  for (const words of ['reach https://api.example.com', 'the permission camera', 'no longer has an app'])
    expect(stdout).toContain(words);
}, 30_000);
