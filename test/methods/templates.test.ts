import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { sharedProject, tool } from '../support/project.js';
import { served, taking, upstream } from './upstream.js';

const service = await upstream();
const using = (name, http) => tool(name, { api: 'service', input: taking(['v']), http: { method: 'GET', ...http } });
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', apis: { service: { baseUrl: `${service.url}/v1` } } },
  ...using('path', { path: '/a/{v}/z' }),
  ...using('query', { path: '/?a=1', queryParams: { v: '<{v}>', z: '2' } }),
  ...using('header', { path: '/', headers: { 'X-V': '<{v}>' } }),
  ...using('json', { method: 'POST', path: '/', bodyTemplate: '{"alone": {v}, "inside": "<{v}>"}' }),
});

let call;
beforeAll(async () => {
  ({ call } = await served(made));
});

const MARKS = [...'/\\?#&=+;%"\'{}, \t\0.@:', '..', '%2e', '%2F', '\r\n', '\r\nX-Other: 1', '{v}', '$&', '","a":"'];
const text = fc.string({ unit: fc.oneof(fc.constantFrom(...MARKS), fc.string({ unit: 'grapheme', maxLength: 1 })) });
const always = (values, holds) => fc.assert(fc.asyncProperty(values, holds), { seed: 1, numRuns: 100 });

/** What the service received for a value, or nothing if the call was refused before it was sent. */
async function received(name, v) {
  service.requests.length = 0;
  const { status } = await call(name, { v });
  expect(status).toBe(service.last ? 200 : 422);
  return service.last;
}

test('an argument stays in its segment of the path', () =>
  always(
    text.filter((v) => !['', '.', '..'].includes(v)),
    async (v) => {
      const { pathname } = new URL((await received('path', v)).url, service.url);
      expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'a', v, 'z']);
    },
  ));

test.each([[''], ['.'], ['..'], [['..']], [[]], [null], ['\ud800']])('the segment %j is refused', async (v) => {
  expect(await received('path', v)).toBeUndefined();
});

test('an argument stays in its parameter of the query', () =>
  always(text, async (v) => {
    const { searchParams } = new URL((await received('query', v)).url, service.url);
    expect([...searchParams].flat()).toEqual(['a', '1', 'v', `<${v}>`, 'z', '2']);
  }));

test('an argument stays in its header, or is refused', async () => {
  const { headers } = await received('header', '');
  await always(text, async (v) => {
    const expected = /^[\t -~]*$/.test(v) ? { ...headers, 'x-v': `<${v}>` } : undefined;
    expect((await received('header', v))?.headers).toEqual(expected);
  });
});

test('an argument stays in its JSON value, and keeps its type where it stands alone', () =>
  always(fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text), fc.record({ inside: text })), async (v) => {
    const inside = `<${typeof v === 'string' ? v : JSON.stringify(v)}>`;
    expect(JSON.parse((await received('json', v)).text)).toEqual({ alone: v, inside });
  }));
