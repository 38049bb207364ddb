import { describe, expect, test } from 'vitest';
import { diff } from '../../../dist/contract/breaking/diff.js';
import { RULES } from '../../../dist/contract/breaking/rules.js';
import { catalog, closed, open, plainAjv } from './catalogs.js';

const verdicts = (before, after) =>
  diff(before, after)
    .map((it) => `${it.class} ${it.code}`)
    .join(', ');
const tool = (before, after, settings = {}) => [catalog(before, settings), catalog(after, settings)];
const project = (before, after) => [catalog({}, before), catalog({}, after)];
const none = catalog({}, { tools: [] });
const SETTING = 'safe setting-changed';
const bound = (from) => ({ bind: { org: { from, schema: { type: 'string' } } } });
const preset = (...scopes) => ({ presets: { agent: { title: 'Agent', scopes } } });
const api = (baseUrl, shared = false) => ({ apis: { shop: { baseUrl, shared } } });
const gets = (path) => ({ handler: undefined, http: { method: 'GET', path } });
const issued = (changes = {}) => ({ oauth: { issuer: 'https://a.example', audience: 'tools', ...changes } });
const MOVED = 'exposure origin-changed';
const argument = (schema) => ({ input: closed({ v: schema }) });
const BEHAVIOR = 'warning behavior-changed';
const RECONNECTED = 'exposure connection-changed';
const REPLACED = 'exposure implementation-changed';
const LOOSENED = 'exposure input-loosened';
const write = (more) => ({ class: 'write', ...more });
const shop = (more) => ({ apis: { shop: { baseUrl: 'https://a.example', ...more } } });
const oauth2 = (...scopes) => ({ auth: { type: 'oauth2', tokenUrl: 'https://a.example/token', scopes } });
const connected = (more) =>
  shop({
    auth: { type: 'connection', authorizationUrl: 'https://a.example/a', tokenUrl: 'https://a.example/t', ...more },
  });
const CONNECT_AGAIN = `breaking connect-required, ${RECONNECTED}`;
const runs = (method, more) => ({ handler: undefined, api: 'shop', ...method, ...more });
const request = (http, more) => runs({ http: { method: 'GET', path: '/invoices', ...http } }, more);
const posting = (bodyTemplate, more) => request({ method: 'POST', bodyTemplate }, write(more));
const latest = (tool) => catalog(tool, { version: 2 });
const proposed = (scopes, returns) => ({ class: 'send', propose: { scopes, returns } });
const amount = { input: closed({ amount: { type: 'integer', maximum: 1000 } }, ['amount']) };
const over = (minimum) => ({ ...amount, confirm: { when: { properties: { amount: { minimum } } } } });
const forOrgs = (...names) => ({
  ...bound('caller.org'),
  confirm: { when: { required: ['org'], properties: { org: { enum: names } } } },
});
const served = (uri, mimeType) => ({ resource: { uri, mimeType } });
const UNSERVED = 'breaking resource-removed';
const rated = (calls, minutes) => ({ rate: { calls, windowMs: minutes * 60_000 } });
const [ASKS_MORE, ASKS_LESS] = ['breaking confirm-required', 'exposure confirm-narrowed'];
const [FASTER, SLOWER] = ['exposure rate-loosened', 'warning rate-tightened'];
const both = (verdict, ...pair) => [...pair, verdict, verdict];

/** Two catalogs, the verdict from the first to the second, and the verdict back. */
const SETTINGS = [
  [...project(connected({ scopes: ['a'] }), connected({ scopes: ['a', 'b'] })), CONNECT_AGAIN, RECONNECTED],
  both(CONNECT_AGAIN, ...project(connected(), connected({ per: 'organization' }))),
  both(CONNECT_AGAIN, ...project(connected({ clientId: 'a' }), connected({ clientId: 'b' }))),
  both(`${MOVED}, ${RECONNECTED}`, ...project(connected(), connected({ authorizationUrl: 'https://b.example/a' }))),
  [catalog(), none, 'breaking tool-removed', 'safe tool-added'],
  [catalog({ class: 'write' }), none, 'breaking tool-removed', 'warning write-added'],
  [catalog({ deprecated: 'Old.' }), none, 'safe deprecated-tool-removed', 'safe tool-added'],
  [...tool({}, { name: 'seek' }), 'breaking tool-renamed', 'breaking tool-renamed'],
  [...tool({}, { class: 'send' }), 'breaking tool-hidden', 'exposure tool-exposed'],
  [...tool({ class: 'send' }, { class: 'operator' }), 'breaking tool-hidden', 'exposure tool-exposed'],
  [...tool({ class: 'write' }, {}), 'exposure write-made-read', 'warning write-added'],
  [...tool({}, { scopes: ['A', 'B'] }), 'breaking scope-added', 'exposure scope-dropped'],
  [...tool({ scopes: { anyOf: ['A', 'B'] } }, {}), 'breaking scope-added', 'exposure scope-dropped'],
  [...project({ toolsets: { t: 'T' } }, {}), 'breaking toolset-removed', ''],
  [...tool({ toolsets: ['t'] }, {}, { toolsets: { t: 'T' } }), 'breaking toolset-left', SETTING],
  [...tool({ ui: {} }, { ui: { permissions: ['camera'] } }), 'exposure app-widened', SETTING],
  [...tool({}, { idempotency: 'required' }), 'breaking key-required', SETTING],
  [...tool({}, { confirm: true }), 'breaking confirm-required', 'exposure confirm-dropped'],
  [...tool(amount, over(100)), ASKS_MORE, 'exposure confirm-dropped'],
  [...tool(forOrgs('a'), forOrgs('a', 'b')), ASKS_MORE, ASKS_LESS],
  [...tool(over(100), over(50)), ASKS_MORE, ASKS_LESS],
  [...tool(over(100), { ...amount, confirm: true }), ASKS_MORE, ASKS_LESS],
  both('', ...tool(over(100), { ...amount, confirm: { when: { ...over(100).confirm.when, required: ['amount'] } } })),
  [
    ...tool(over(100), {
      ...amount,
      confirm: { when: { $ref: '#/$defs/Large', $defs: { Large: over(500).confirm.when } } },
    }),
    ASKS_LESS,
    ASKS_MORE,
  ],
  both(
    `${ASKS_MORE}, ${ASKS_LESS}`,
    ...tool(over(100), { ...amount, confirm: { when: { properties: { amount: { maximum: 500 } } } } }),
  ),
  [...tool({ class: 'send' }, proposed(['A'])), 'exposure propose-added', 'breaking propose-dropped'],
  [none, catalog(proposed(['A'])), 'exposure propose-added, safe tool-added', 'breaking tool-removed'],
  [...tool(proposed(['A', 'B']), proposed(['A'])), 'exposure propose-widened', 'breaking scope-added'],
  [...tool(proposed(['A']), proposed({ anyOf: ['A', 'B'] })), 'exposure propose-widened', 'breaking scope-added'],
  [...tool(proposed(['A']), proposed(['A'], ['id'])), 'exposure propose-widened', 'warning pick-narrowed'],
  [...tool(proposed(['A'], ['a.b']), proposed(['A'], ['a'])), 'exposure propose-widened', 'warning pick-narrowed'],
  both('', ...tool(proposed(['A', 'B'], ['a', 'b']), proposed(['B', 'A'], ['b', 'a']))),
  [...tool(rated(10, 60), {}), FASTER, SLOWER],
  [...tool(rated(10, 60), rated(11, 60)), FASTER, SLOWER],
  [...tool(rated(10, 60), rated(10, 1)), FASTER, SLOWER],
  both(`${FASTER}, ${SLOWER}`, ...tool(rated(10, 60), rated(20, 1440))),
  [...tool({}, { summary: 'Find it' }), SETTING, 'warning description-changed'],
  [...tool({ appliesLimits: ['box'] }, {}), 'breaking limit-dropped', 'exposure limit-applied'],
  [...tool({}, { trusted: true }), 'exposure trusted-set', SETTING],
  [...project({ scopes: { A: { privileged: true } } }, {}), 'exposure privileged-dropped', SETTING],
  [...tool(bound('caller.org'), {}), 'exposure bind-dropped', SETTING],
  [...tool(bound('caller.org'), bound({ env: 'ORG' })), 'exposure bind-changed', 'exposure bind-changed'],
  [...project(preset('A'), preset('A', 'B')), 'exposure preset-widened', SETTING],
  [...project({ roles: { r: [] } }, { roles: { r: ['A'] } }), 'exposure role-widened', SETTING],
  [...project({}, { mcp: { structuredContent: true } }), 'exposure structured-content', SETTING],
  [...project({}, { console: true }), 'exposure console-set', SETTING],
  [...project({}, issued()), MOVED, MOVED],
  [...project(issued(), issued({ issuer: 'https://b.example' })), MOVED, MOVED],
  [...project(issued(), issued({ audience: { env: 'AUDIENCE' } })), MOVED, MOVED],
  [...project(issued(), issued({ claims: { org: 'team' } })), MOVED, MOVED],
  [...project(issued(), issued({ allowPrivileged: ['A'] })), 'exposure privileged-dropped', ''],
  [...project({}, { oauth: { rate: 60 } }), BEHAVIOR, BEHAVIOR],
  [...project(api('https://a.example/v1'), api('https://b.example/v1')), MOVED, MOVED],
  [...project(api('https://a.example/v1'), api({ env: 'SHOP_URL' })), MOVED, `${MOVED}, ${RECONNECTED}`],
  [...project(api('https://a.example/v1'), api('https://a.example/v2')), RECONNECTED, RECONNECTED],
  [...project(api('https://a.example/v1'), api('https://a.example/v1/')), '', ''],
  [...tool(gets('https://a.example/x'), gets('https://b.example/x')), MOVED, MOVED],
  [
    ...tool(gets('https://a.example/x'), { ...gets('https://a.example/y'), name: 'other', description: 'Other.' }),
    'breaking tool-removed, safe tool-added',
    'breaking tool-removed, safe tool-added',
  ],
  [...project(api('https://a.example'), api('https://a.example', true)), 'exposure shared-set', SETTING],
  [...project({}, { egress: { allow: ['orders.internal'] } }), 'exposure egress-widened', SETTING],
  [...project({}, { sdk: { packages: [{ name: 'slugify' }] } }), 'exposure package-allowed', SETTING],
  [...tool({}, { description: 'Seeks.' }), 'warning description-changed', 'warning description-changed'],
  [
    ...tool(argument({}), argument({ description: 'V.' })),
    'warning description-changed',
    'warning description-changed',
  ],
  [...tool(argument({ default: 1 }), argument({ default: 2 })), 'warning default-changed', 'warning default-changed'],
  [...tool(write(argument({ maximum: 5 })), write(argument({}))), LOOSENED, 'breaking input-narrowed'],
  both(LOOSENED, ...tool(write(argument({ pattern: '^a+$' })), write(argument({ pattern: '^aa*$' })))).map((it) =>
    it === LOOSENED ? `${LOOSENED}, warning undecided` : it,
  ),
  [...tool(write(), write(argument({}))), 'warning argument-added', 'breaking argument-removed'],
  [
    ...tool(write(bound({ value: 'a' })), write({ input: closed({ org: { type: 'string' } }) })),
    'exposure bind-dropped',
    `breaking argument-removed, ${SETTING}`,
  ],
  both('exposure bind-changed', ...tool(bound({ value: 'a' }), bound({ value: 'b' }))),
  [...tool({}, bound({ value: 'a' })), 'exposure bind-changed', 'exposure bind-dropped'],
  [...tool({ pick: ['a.b'] }, { pick: ['a'] }), 'exposure pick-widened', 'warning pick-narrowed'],
  [...tool({ pick: ['a'] }, { pick: ['a', 'ab'] }), 'exposure pick-widened', 'warning pick-narrowed'],
  [...tool({ pick: ['a'] }, {}), 'exposure pick-widened', 'warning pick-narrowed'],
  both('', ...tool({ pick: ['a', 'b'] }, { pick: ['b', 'a', 'a.c'] })),
  [latest(write()), latest(write({ destructive: false })), 'exposure harmless-claimed', 'warning harmless-withdrawn'],
  [...tool(write(), write({ destructive: false })), '', 'warning harmless-withdrawn'],
  both(SETTING, ...tool(write(), write({ destructive: true }))),
  both('warning handler-moved', ...tool({}, { handler: 'tools/other.ts' })),
  [...tool(request(), {}), REPLACED, `${MOVED}, ${REPLACED}`],
  both(MOVED, ...tool(request(), request({}, { api: 'bank' }))),
  ...[
    request({ method: 'DELETE' }),
    request({ path: '/customers/1' }),
    request({ queryParams: { all: true } }),
    request({ headers: { 'X-Key': { env: 'KEY' } } }),
    request({ responseHeaders: ['Set-Cookie'] }),
    request({}, { responseMapping: { dataPath: 'secret' } }),
    runs({ graphql: { query: '{ a }' } }),
  ].map((other) => both(REPLACED, ...tool(request(), other))),
  ...[
    (text) => ({ code: text }),
    (query) => ({ graphql: { query } }),
    (operation) => ({ soap: { operation } }),
    (methodName) => ({ grpc: { serviceName: 'S', methodName } }),
    (promptTemplate) => ({ llm: { providerId: 'p', promptTemplate } }),
    (methodPath) => ({ sdk: { packageName: 'p', call: { methodPath } } }),
  ].map((method) => both(REPLACED, ...tool(runs(method('a')), runs(method('b'))))),
  [
    ...tool(posting({ to: 'C1' }), posting({ to: '{v}' }, argument({}))),
    `${REPLACED}, warning argument-added`,
    `breaking argument-removed, ${REPLACED}`,
  ],
  [
    ...tool(posting({ to: 'C1' }), posting({ to: 'C1', v: '{v}' }, argument({}))),
    'warning argument-added',
    'breaking argument-removed',
  ],
  [
    ...tool(request(), request({ queryParams: { v: '{v}' } }, argument({}))),
    'warning request-extended, safe input-widened',
    'breaking argument-removed',
  ],
  both('', ...tool(request(), request({ queryParams: { v: '{v}' } }, { withheld: ['v'] }))),
  both(RECONNECTED, ...project(shop(oauth2('read')), shop(oauth2('read', 'write')))),
  ...['headers', 'query', 'cookies'].map((key) => both(RECONNECTED, ...project(shop(), shop({ [key]: { a: 'b' } })))),
  both(BEHAVIOR, ...project(shop(), shop({ failsWhen: { required: ['error'] } }))),
  both(BEHAVIOR, ...project(shop(), shop({ idempotencyHeader: 'Key' }))),
  [...project(shop({ bind: { org: 'caller.org' } }), shop()), 'exposure bind-dropped', BEHAVIOR],
  [...project({}, { prompts: [{ name: 'p' }] }), 'safe prompt-added', 'breaking prompt-removed'],
  [...tool({}, served('a://{v}')), SETTING, UNSERVED],
  [...tool(served('a://{v}'), served('a://{+v}')), SETTING, UNSERVED],
  [...tool(served('a://x{?v}'), served('a://x{?w,v}')), SETTING, UNSERVED],
  both(UNSERVED, ...tool(served('a://{v}'), served('b://{v}'))),
  both(UNSERVED, ...tool(served('a://{v}/{w}'), served('a://{w}/{v}'))),
  both(BEHAVIOR, ...tool(served('a://x'), served('a://x', 'text/csv'))),
  both('breaking mode-changed', ...project({}, { mode: 'search' })),
  both('breaking mode-changed', ...project({ mode: 'search' }, { mode: 'code' })),
  both('', ...project({}, { mode: 'all' })),
  both('warning description-changed', ...project({}, { instructions: 'Be brief.' })),
  both('warning description-changed', ...tool({ keywords: ['a'] }, { keywords: ['a', 'b'] })),
  both('', ...tool({ keywords: ['a', 'b'] }, { keywords: ['b', 'a'] })),
  [...tool({ pinned: true }, {}), BEHAVIOR, SETTING],
  [...project({}, { maxResultChars: 5000 }), BEHAVIOR, SETTING],
  [...tool({}, { maxResultChars: 9000 }), BEHAVIOR, SETTING],
  [...tool({}, { maxResultChars: 9000 }, { maxResultChars: 5000 }), SETTING, BEHAVIOR],
  both('', ...tool({}, { maxResultChars: 60_000 })),
  [...tool({}, { task: true }), 'breaking task-required', BEHAVIOR],
  [...tool({ task: true }, { task: 'deferred' }), BEHAVIOR, BEHAVIOR],
  [...tool({ task: true }, { task: true, timeoutMs: 300_001 }), 'breaking task-required', 'warning timeout-shortened'],
  [...tool({}, { timeoutMs: 1000 }), 'warning timeout-shortened', SETTING],
  [...tool(argument({ pattern: '^a+$' }), argument({ pattern: '^aa*$' })), 'warning undecided', 'warning undecided'],
];

test.each(SETTINGS.map(([a, b, forth, back]) => [forth, back, a, b]))('%s, and undone %s', (forth, back, a, b) => {
  expect([verdicts(a, b), verdicts(b, a)]).toEqual([forth, back]);
});

const [string, integer, nothing] = ['string', 'integer', 'null'].map((type) => ({ type }));
const tagged = (kind, more = {}) => closed({ kind: { const: kind }, ...more }, ['kind']);
const NARROWED = 'breaking input-narrowed';
const WIDENED = 'breaking output-widened';

/** A schema, a narrower one, the verdict on an input that narrows so, and that on an output that widens back. */
const SCHEMAS = {
  type: [{ type: 'number' }, integer, NARROWED, WIDENED],
  null: [{ anyOf: [string, nothing] }, string, NARROWED, WIDENED],
  bound: [{ ...integer, maximum: 100 }, { ...integer, maximum: 50 }, NARROWED, WIDENED],
  length: [string, { ...string, maxLength: 5 }, NARROWED, WIDENED],
  pattern: [string, { ...string, pattern: '^[a-z]+$' }, NARROWED, WIDENED],
  format: [string, { ...string, format: 'date' }, NARROWED, WIDENED],
  enum: [{ enum: ['a', 'b', 'c'] }, { enum: ['a'] }, NARROWED, 'warning output-enum-grew'],
  'no enum': [string, { ...string, enum: ['a', 'b'] }, NARROWED, WIDENED],
  branch: [
    { oneOf: [tagged('x'), tagged('y'), tagged('z')] },
    { oneOf: [tagged('x'), tagged('y')] },
    NARROWED,
    WIDENED,
  ],
  required: [
    closed({ a: string }),
    closed({ a: string }, ['a']),
    'breaking argument-required',
    'breaking output-field-lost',
  ],
  'required key': [open({}), open({ a: string }, ['a']), 'breaking argument-required', 'breaking output-field-lost'],
  'optional key': [closed({ a: string }), closed({}), 'breaking argument-removed', WIDENED],
  'free key': [open({}), open({ a: string }), 'warning input-key-claimed', 'warning output-field-dropped'],
};

const root = (schema) => ({ schema: closed({ v: schema }) });
const node = (it, $ref) => closed({ children: { type: 'array', items: { $ref } }, value: it });
const PLACES = {
  'a property': root,
  'a nested object': (it) => root(open({ a: closed({ b: it }, ['b']) })),
  'an array': (it) => root({ type: 'array', items: it }),
  'a tuple': (it) => root({ type: 'array', prefixItems: [integer, it], items: false, minItems: 2 }),
  'a map': (it) => root({ type: 'object', additionalProperties: it }),
  ...Object.fromEntries(
    ['anyOf', 'oneOf'].flatMap((keyword) => [
      [`a tagged ${keyword}`, (it) => root({ [keyword]: [tagged('p', { w: integer }), tagged('q', { w: it })] })],
      [
        `an untagged ${keyword}`,
        (it) => root({ [keyword]: [string, closed({ n: integer }, ['n']), closed({ w: it }, ['w'])] }),
      ],
    ]),
  ),
  'an allOf': (it) => root({ allOf: [open({ n: integer }, ['n']), open({ w: it })] }),
  'a closed composed root': (it) => ({
    schema: { type: 'object', allOf: [open({ n: integer }), open({ w: it })], unevaluatedProperties: false },
  }),
  'a recursive $ref': (it) => ({
    schema: { ...root({ $ref: '#/$defs/N' }).schema, $defs: { N: node(it, '#/$defs/N') } },
  }),
  'a recursive shared schema': (it) => ({ ...root({ $ref: '#/schemas/N' }), schemas: { N: node(it, '#/schemas/N') } }),
};
const holding = (side, { schema, schemas = {} }) => catalog({ [side]: schema }, { schemas });

describe.each(Object.entries(PLACES))('in %s', (_, place) => {
  test.each(Object.entries(SCHEMAS))('%s', (name, [wider, narrower, ofInput, ofOutput]) => {
    const [wide, narrow] = [place(wider), place(narrower)];
    const [input, output] = ['input', 'output'].map((side) => [holding(side, wide), holding(side, narrow)]);
    // An open object still takes a key that it no longer declares, but nothing reads it.
    const undone = ['required key', 'free key'].includes(name) ? 'breaking argument-removed' : 'safe input-widened';
    expect([input, input.toReversed(), output.toReversed(), output].map((it) => verdicts(...it))).toEqual([
      ofInput,
      undone,
      ofOutput,
      'safe output-narrowed',
    ]);
    const [fitsWide, fitsNarrow] = [wide, narrow].map((it) => plainAjv(it.schema, it.schemas));
    for (const { witness } of [...diff(...input), ...diff(...output.toReversed())])
      expect([fitsWide(witness), fitsNarrow(witness)]).toEqual([true, false]);
  });

  test.each(Object.entries(SCHEMAS))('%s, loosened for a write', (name, [wider, narrower]) => {
    const [wide, narrow] = [place(wider), place(narrower)];
    const changes = diff(
      ...[narrow, wide].map(({ schema, schemas = {} }) => catalog(write({ input: schema }), { schemas })),
    );
    const gains = changes.filter((it) => it.class !== 'breaking');
    expect([...new Set(gains.map((it) => it.code))]).toEqual([
      name === 'optional key' ? 'argument-added' : 'input-loosened',
    ]);
    const [fitsWide, fitsNarrow] = [wide, narrow].map((it) => plainAjv(it.schema, it.schemas));
    for (const { witness } of gains) expect([fitsWide(witness), fitsNarrow(witness)]).toEqual([true, false]);
  });

  test('reordering, or moving a schema behind $ref, is no change', () => {
    const ordered = closed({ a: { enum: [1, 2] }, b: { oneOf: [tagged('x'), tagged('y'), string] } }, ['a', 'b']);
    const reordered = closed({ b: { oneOf: [string, tagged('y'), tagged('x')] }, a: { enum: [2, 1] } }, ['b', 'a']);
    const moved = place({ $ref: '#/schemas/M' });
    for (const side of ['input', 'output'])
      for (const after of [place(reordered), { ...moved, schemas: { ...moved.schemas, M: reordered } }])
        expect(verdicts(holding(side, place(ordered)), holding(side, after))).toBe('');
  });
});

const composed = (keyword, more) => ({
  type: 'object',
  [keyword]: [open({ a: string, ...more }, ['a']), open({ b: string }, ['b'])],
  unevaluatedProperties: false,
});
const either = (more) => ({
  ...closed({ a: string, b: string, ...more }),
  oneOf: [{ required: ['a'] }, { required: ['b'] }],
});

test.each([
  ['a new optional argument', 'input', closed({}), closed({ a: string }), 'safe input-widened'],
  ['one in an allOf root', 'input', composed('allOf'), composed('allOf', { c: string }), 'safe input-widened'],
  ['one in an anyOf root', 'input', composed('anyOf'), composed('anyOf', { c: string }), 'safe input-widened'],
  ['one beside "either this or that"', 'input', either(), either({ c: string }), 'safe input-widened'],
  [
    'an argument removed from an allOf root',
    'input',
    composed('allOf', { c: string }),
    composed('allOf'),
    'breaking argument-removed',
  ],
  [
    'another way to say nullable',
    'input',
    closed({ a: { type: ['string', 'null'] } }),
    closed({ a: { anyOf: [nothing, string] } }),
    '',
  ],
  ['another type', 'input', closed({ a: { type: ['string', 'null'] } }), closed({ a: integer }), NARROWED],
  ['an enum made a list', 'input', closed({ a: { enum: ['x', 'y'] } }), closed({ a: { type: 'array' } }), NARROWED],
  ['a new field', 'output', open({ a: string }), open({ a: string, b: string }, ['b']), 'safe output-narrowed'],
  ['a first output schema', 'output', undefined, open({ a: string }, ['a']), 'safe output-narrowed'],
  ['no output schema any more', 'output', open({ a: string, b: string }, ['a', 'b']), undefined, WIDENED],
])('%s', (_, side, before, after, verdict) => {
  expect(verdicts(...tool({ [side]: before }, { [side]: after }))).toBe(verdict);
});

test('every rule has a case', () => {
  const shown = [...SETTINGS, ...Object.values(SCHEMAS)].flatMap((row) => row.slice(2));
  const all = new Set([...shown, 'safe output-narrowed', 'breaking not-compared'].flatMap((it) => it.split(', ')));
  expect(Object.keys(RULES).filter((code) => !all.has(`${RULES[code]} ${code}`))).toEqual([]);
});

test('changes that read alike have fingerprints of their own', () => {
  const many = (length) => Array.from({ length }, (_, index) => `V${index}`.padEnd(4, '_'));
  for (const [before, ...afters] of [
    [
      { output: open({ a: string }) },
      ...['null', 'integer'].map((it) => ({ output: open({ a: { type: ['string', it] } }) })),
    ],
    [argument(string), ...['y', 'z'].map((it) => argument({ enum: [...many(60), it] }))],
    [
      write(argument({ ...string, maxLength: 5 })),
      ...[6, 7].map((maxLength) => write(argument({ ...string, maxLength }))),
    ],
    [write(argument(string)), ...[string, {}].map((a) => write(argument({ anyOf: [string, closed({ a })] })))],
    [bound('caller.org'), ...[{ enum: ['a'] }, string].map((org) => ({ input: closed({ org }) })), {}],
    [runs({ code: 'a' }), ...['b', 'c'].map((it) => runs({ code: it.padStart(200) }))],
    [
      { output: { oneOf: [tagged('x'), tagged('y')] } },
      ...['v', 'w'].map((it) => ({ output: { oneOf: [tagged('x'), tagged('y'), tagged(it)] } })),
    ],
    [{}, ...['Y', 'Z'].map((it) => ({ scopes: ['A', ...many(60), it] }))],
  ]) {
    expect(new Set(afters.map((after) => diff(...tool(before, after))[0].fingerprint)).size).toBe(afters.length);
  }
  for (const settings of [(it) => issued({ issuer: it }), (it) => shop({ headers: { role: it } })]) {
    const [first, second] = ['b', 'c'].map((it) => diff(...project(settings('a'), settings(it)))[0].fingerprint);
    expect(first).not.toBe(second);
  }
});

test('a credential that changed is not shown', () => {
  const holding = (token) => shop({ auth: { type: 'bearer', token }, headers: { 'X-Key': token } });
  const changes = diff(...project(holding('secret-1'), holding('secret-2')));
  expect(changes).toHaveLength(2);
  expect(JSON.stringify(changes)).not.toContain('secret');
});

test.each([
  [{ type: 'integer', minimum: 1, maximum: 3 }, { enum: [1, 2, 3] }, ''],
  [{ type: 'integer', minimum: 1, maximum: 3 }, { enum: [1, 3, 4] }, 'breaking input-narrowed'],
  [{ type: 'integer', format: 'int32' }, { type: 'integer', format: 'int64' }, 'safe input-widened'],
  [{ type: 'number', multipleOf: 0.1 }, { type: 'number', multipleOf: 0.01 }, 'warning undecided'],
  [{ type: 'string' }, { type: 'string', not: { const: 'admin' } }, 'breaking input-narrowed'],
  [{ type: 'string', pattern: '^\\d{3,10}$' }, { type: 'string', pattern: '^\\d{3,9}$' }, 'breaking input-narrowed'],
])('an argument from %j to %j is "%s"', (before, after, verdict) => {
  expect(verdicts(...tool(argument(before), argument(after)))).toBe(verdict);
});

test('a pattern that backtracks does not keep a change beside it from being found', () => {
  const upTo = (maxLength) => ({ input: closed({ code: { type: 'string', pattern: '^(a+)+b$', maxLength } }) });
  expect(verdicts(...tool(upTo(100), upTo(90)))).toBe('breaking input-narrowed');
});
