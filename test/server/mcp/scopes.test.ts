// One property of every part of MCP, and of the console: a credential meets only what its scopes cover.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { sharedProject, tool } from '../../support/project.js';

const SEED = 20;
const SCOPES = ['A', 'B', 'C', 'D'];

const rule = fc.oneof(
  fc.subarray(SCOPES, { maxLength: 2 }),
  fc.record({ anyOf: fc.subarray(SCOPES, { minLength: 1, maxLength: 3 }) }),
);
/** Each is a read tool with a resource, and a prompt. Both lean on another's tool, whose scopes may differ. */
const THINGS = fc
  .sample(fc.record({ scopes: rule, promptScopes: rule }), { seed: SEED, numRuns: 8 })
  .map((it, n, all) => ({ ...it, n, other: (n + 3) % all.length, isTemplate: n % 2 === 0, hasApp: n % 3 === 0 }));

const templateOf = (n) => `thing${n}://${THINGS[n]?.isTemplate ? '{id}' : 'one'}`;
const filesOf = ({ n, other, scopes, promptScopes, isTemplate, hasApp }) => ({
  ...tool(
    `tool${n}`,
    {
      scopes,
      resource: templateOf(n),
      ...(isTemplate && { input: { properties: { id: { type: 'string' } } }, complete: { id: `tool${other}` } }),
      ...(hasApp && { ui: `./page${n}.html` }),
    },
    `() => ['secret${n}']`,
  ),
  ...(hasApp && { [`tools/page${n}.html`]: `<!doctype html><title>App</title><p>markup${n}</p>` }),
  [`prompts/prompt${n}.yaml`]: {
    name: `prompt${n}`,
    description: 'A prompt.',
    scopes: promptScopes,
    arguments: { pick: { enum: [`choice${n}`] }, find: { complete: `tool${other}` }, embed: {} },
    messages: [{ text: `words${n} {{pick}} {{find}}` }, { resource: '{{embed}}' }],
  },
});

const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'things', console: true, scopes: Object.fromEntries(SCOPES.map((it) => [it, it])) },
  'tools/_setup.ts': `export const authenticate = ({ headers }) => ({ org: 'default', rate: 1e6, ...JSON.parse(headers['x-claims']) });
    export const authenticatePerson = authenticate;`,
  ...Object.assign({}, ...THINGS.map(filesOf)),
});
let url;
beforeAll(async () => {
  ({ url } = await made.serve());
});

/** Each way in gives a function that makes one of MCP's requests, and gives the answer as text. */
const WAYS = {
  legacy: (claims, query) => overHttp(claims, query, (params) => [params, {}]),
  modern: (claims, query) =>
    overHttp(claims, query, (params, method) => {
      const [version, prefix] = ['2026-07-28', 'io.modelcontextprotocol'];
      const _meta = { [`${prefix}/protocolVersion`]: version, [`${prefix}/clientCapabilities`]: {} };
      const name = params.name ?? params.uri;
      return [
        { ...params, _meta },
        { 'mcp-protocol-version': version, 'mcp-method': method, ...(name && { 'mcp-name': name }) },
      ];
    }),
  async console(claims) {
    const api = client(`${url}/console/api/`);
    const overview = await api.get('overview', claims);
    const cookie = overview.headers
      .getSetCookie()
      .map((it) => it.split(';')[0])
      .join('; ');
    const headers = { ...claims, cookie, 'x-form-token': overview.body.formToken };
    return async (method, params = {}) => {
      const [kind] = method.split('/');
      const path = kind === 'tools' ? kind : `offers/${kind}`;
      const answer = method.endsWith('/list')
        ? api.get(path, headers)
        : api.send('POST', 'mcp', { method, params }, headers);
      return (await answer).text.replace(/"request_id":"[^"]*"/, '');
    };
  },
};

function overHttp(claims, query, dress) {
  return async (method, bare = {}) => {
    const [params, headers] = dress(bare, method);
    const message = { jsonrpc: '2.0', id: 1, method, params };
    return (await client(url).send('POST', `/v1/mcp${query}`, message, { ...claims, ...headers })).text;
  };
}

const credential = fc.record({
  scopes: fc.subarray(SCOPES),
  isLimited: fc.integer({ min: 0, max: 7 }).map((it) => it === 7),
  way: fc.constantFrom(...Object.keys(WAYS)),
  query: fc.constantFrom('', '?mode=search', '?mode=code'),
  thing: fc.constantFrom(...THINGS),
  subject: fc.uuid(),
});

test('what a credential lacks the scopes for is not listed, read or completed, and all the rest is', () =>
  fc.assert(
    fc.asyncProperty(credential, async ({ scopes, way, query, thing, subject, ...drawn }) => {
      const isLimited = drawn.isLimited && way !== 'console';
      const claims = { subject, scopes, ...(isLimited && { limits: { mailbox: ['m1'] } }) };
      const ask = await WAYS[way]({ 'x-claims': JSON.stringify(claims) }, query);
      const holds = (scope) => scopes.includes(scope);
      const covers = (rule) => !isLimited && (rule.anyOf ? rule.anyOf.some(holds) : rule.every(holds));
      const named = (text, word) => THINGS.filter(({ n }) => text.includes(word + n));

      const resources = (await ask('resources/list')) + (await ask('resources/templates/list'));
      const readable = THINGS.filter((it) => covers(it.scopes));
      expect(named(resources, 'thing')).toEqual(readable);
      expect(named(resources, 'tool')).toEqual(readable);
      expect(readable).toEqual(expect.arrayContaining(named(await ask('tools/list'), 'tool')));
      expect(named(await ask('prompts/list'), 'prompt')).toEqual(THINGS.filter((it) => covers(it.promptScopes)));

      const { n, other } = thing;
      const [mayRead, mayPrompt, mayOther] = [thing.scopes, thing.promptScopes, THINGS[other].scopes].map(covers);
      const completing = (ref, name) => ['completion/complete', { ref, argument: { name, value: '' } }];
      const ofPrompt = (n) => ({ type: 'ref/prompt', name: `prompt${n}` });
      const embedding = (n) => ['prompts/get', { name: `prompt${thing.n}`, arguments: { embed: `thing${n}://one` } }];
      const tries = [
        [mayRead, `secret${n}`, n, (n) => ['resources/read', { uri: `thing${n}://one` }]],
        [mayPrompt, `words${n}`, n, (n) => ['prompts/get', { name: `prompt${n}` }]],
        [mayPrompt, `choice${n}`, n, (n) => completing(ofPrompt(n), 'pick')],
        [mayPrompt && mayOther, `secret${other}`, other, embedding],
        [mayPrompt && mayOther, `secret${other}`, !mayPrompt && n, (n) => completing(ofPrompt(n), 'find')],
        thing.isTemplate && [
          mayRead && mayOther,
          `secret${other}`,
          !mayRead && n,
          (n) => completing({ type: 'ref/resource', uri: `thing${n}://{id}` }, 'id'),
        ],
        thing.hasApp && [mayRead, `markup${n}`, n, (n) => ['resources/read', { uri: `ui://apps/tool${n}` }]],
      ];
      for (const [may, word, hidden, requestOf] of tries.filter(Boolean)) {
        const answer = await ask(...requestOf(hidden === false ? n : hidden));
        expect(answer.includes(word), answer).toBe(may);
        if (may || hidden === false) continue;
        // The answer for a hidden thing is that for one that does not exist.
        const plain = (text) => text.replace(/"request_id":"[^"]*"|(?<=thing|tool|page|prompt)\d+/g, '');
        expect(plain(answer)).toBe(plain(await ask(...requestOf(99))));
      }
    }),
    { seed: SEED, numRuns: 60 },
  ));
