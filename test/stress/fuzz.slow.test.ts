import fc from 'fast-check';
import { adapt, InvalidArguments } from 'toolc';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkXmlPlaces, fillText, Templates } from '../../dist/catalog/templates.js';
import { validatorOf } from '../dialects/laws.js';
import { randomSchema, sampler } from '../dialects/random-schemas.js';
import { CATALOG } from '../server/mcp/catalog.js';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';

// A longer search: SEED=7 TIMES=20 npx vitest run test/stress/fuzz --testTimeout 0
const runs = (count) => ({ seed: Number(process.env.SEED ?? 1), numRuns: count * Number(process.env.TIMES ?? 1) });
const textOf = (...marks) =>
  fc.string({ unit: fc.oneof(fc.constantFrom(...marks), fc.string({ unit: 'binary', maxLength: 1 })) });

const KEYS = ['__proto__', 'constructor', 'toString', 'toJSON', 'length', '', 'a', 'a__json', 'key', 'value'];
const ODD = [null, '', '{', '{"a":1,"a":2}', '[[]]', 'null', '1e999', '\ud800', -0, 1e308, [], {}, [null], [[]]];
const edits = fc.array(
  fc.record({
    at: fc.nat(),
    kind: fc.constantFrom('replace', 'remove', 'add', 'stringify', 'wrap'),
    key: fc.constantFrom(...KEYS),
    value: fc.oneof(fc.constantFrom(...ODD), fc.jsonValue({ maxDepth: 1 })),
  }),
  { maxLength: 3 },
);

/** Damages a right value in a few places. Wholly random ones are refused at the first check, and reach nothing. */
function damaged(right, changes) {
  const copy = (value) => JSON.parse(JSON.stringify(value));
  const root = { value: copy(right) };
  const placesIn = (holder) =>
    holder && typeof holder === 'object'
      ? Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])])
      : [];
  const set = (holder, key, value) =>
    Object.defineProperty(holder, key, { value, enumerable: true, configurable: true, writable: true });
  for (const { at, kind, key, value } of changes) {
    const places = placesIn(root);
    const [holder, own] = places[at % places.length];
    if (kind === 'stringify') set(holder, own, JSON.stringify(holder[own]));
    else if (kind === 'wrap') set(holder, own, [holder[own]]);
    else if (kind === 'remove' && holder !== root) delete holder[own];
    else set(holder, kind === 'add' && holder !== root && !Array.isArray(holder) ? key : own, copy(value));
  }
  return JSON.stringify(root.value);
}

describe('a template', () => {
  const NAMES = ['a', 'b.c', 'constructor'];
  const marks = [...'{}\\"\'<>&. :,[]', '{a}', '{{a}}', '{b.c}', '{a.__proto__}', '{constructor}', '{z}', '<!--', '$&'];
  const text = textOf(...marks);
  const templates = (complain = () => {}) => new Templates(NAMES, complain);

  test('of any text is parsed and filled, or complained of', () =>
    fc.assert(
      fc.property(text, fc.dictionary(fc.constantFrom(...NAMES), fc.jsonValue()), (written, input) => {
        const parser = templates();
        for (const template of [parser.text(written, []), parser.prompt(written, [])]) {
          checkXmlPlaces(template, [], () => {});
          expect(fillText(template, input)).not.toMatch(/\[object |native code|undefined/);
        }
        parser.json(parser.readJsonText(written), []).fill(input);
      }),
      runs(2000),
    ));

  test('gives back its own text and each argument as they were, whatever they hold', () =>
    fc.assert(
      fc.property(text, text, text, (before, a, after) => {
        fc.pre(!before.endsWith('\\'));
        const escaped = (it) => it.replaceAll('{', '\\{');
        const template = templates(expect.unreachable).text(`${escaped(before)}{a}${escaped(after)}`, []);
        expect(fillText(template, { a })).toBe(before + a + after);
      }),
      runs(2000),
    ));

  test('that is JSON without placeholders is sent as it was written', () =>
    fc.assert(
      fc.property(fc.json(), (json) => {
        expect(JSON.stringify(templates().readJsonText(json))).toBe(JSON.stringify(JSON.parse(json)));
      }),
      runs(1000),
    ));

  test.each(['{', '{{', '{{ ', ' ', '\\', '"', '\\"', '<', '<!-- >', '<? >', '<![CDATA[>', "<'", '&'])(
    'of a million %j is parsed without quadratic work',
    (mark) => {
      const written = `{{${mark.repeat(1_000_000)}`;
      const parser = templates();
      parser.prompt(written, []);
      parser.readJsonText(written);
      checkXmlPlaces(parser.text(written, []), [], () => {});
    },
  );
});

test('the decoder gives valid arguments or InvalidArguments, however a strict call is damaged', () => {
  const outcomes = { decoded: 0, refused: 0 };
  const dialects = fc.constantFrom('openai-strict', 'anthropic-strict', 'gemini');
  const damage = fc.array(edits, { minLength: 20, maxLength: 20 });
  const dice = fc.infiniteStream(fc.noBias(fc.nat()));
  const property = fc.property(randomSchema, dialects, damage, dice, (schema, dialect, rounds, rolls) => {
    const { encode, decode } = adapt(schema, dialect);
    const isValid = validatorOf(schema);
    const sample = sampler(schema, (below) => rolls.next().value % below);
    for (const changes of rounds) {
      const plain = sample();
      const sent = damaged(isValid(plain) ? encode(plain) : plain, changes);
      try {
        expect(isValid(decode(sent)), sent).toBe(true);
        outcomes.decoded++;
      } catch (error) {
        if (!(error instanceof InvalidArguments)) throw error;
        expect(error.problems, sent).not.toEqual([]);
        outcomes.refused++;
      }
    }
  });
  fc.assert(property, { ...runs(100), endOnFailure: true });
  expect(Math.min(outcomes.decoded, outcomes.refused)).toBeGreaterThan(100);
  expect(Object.keys(Object.prototype)).toEqual([]);
});

describe('MCP', () => {
  const made = sharedProject(CATALOG);
  let server;
  let api;
  beforeAll(async () => {
    server = await made.serve();
    api = client(server.url, await made.key('--preset', 'all', '--rate', '9999999'));
  });

  const MODERN = '2026-07-28';
  const _meta = { 'io.modelcontextprotocol/protocolVersion': MODERN, 'io.modelcontextprotocol/clientCapabilities': {} };
  const REQUESTS = [
    ['initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } }],
    ['server/discover', {}],
    ['ping', {}],
    ['tools/list', { cursor: '' }],
    ['tools/call', { name: 'echo', arguments: { value: { a: [1] } }, _meta: { progressToken: 1, traceparent: '00' } }],
    ['tools/call', { name: 'routed', arguments: { region: 'eu' } }],
    ['tools/call', { name: 'erase', arguments: { idempotency_key: 'once' } }],
    ['notifications/cancelled', { requestId: 2 }],
  ];

  test('answers a damaged message of either era in JSON-RPC, and never with a fault of its own', async () => {
    const statuses = new Set();
    const ways = fc.constantFrom('legacy', 'modern', 'batch');
    const property = fc.asyncProperty(
      fc.constantFrom(...REQUESTS),
      ways,
      edits,
      async ([method, given], way, changes) => {
        const params = way === 'modern' ? { ...given, _meta: { ...given._meta, ..._meta } } : given;
        const message = { jsonrpc: '2.0', id: method.startsWith('notifications') ? undefined : 1, method, params };
        const mirrors = { 'mcp-method': method, 'mcp-name': params.name ?? '', 'mcp-param-region': 'eu' };
        const headers = way === 'modern' ? { 'mcp-protocol-version': MODERN, ...mirrors } : {};
        const sent = damaged(way === 'batch' ? [message, message] : message, changes);
        const { status, body, text } = await api.send('POST', '/v1/mcp', sent, headers);
        statuses.add(status);
        expect(text, sent).not.toContain('internal_error');
        for (const reply of status === 202 ? [] : [body].flat())
          expect([reply.jsonrpc, 'result' in reply], sent).toEqual(['2.0', !('error' in reply)]);
      },
    );
    await fc.assert(property, runs(500));
    expect([...statuses].sort()).toEqual([200, 202, 400, 404]);
    expect(server.log()).not.toContain('"level":"error"');
  });
});
