import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { XMLParser } from 'fast-xml-parser';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project, sharedProject, tool } from '../support/project.js';

const envelope = (body) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;
const string = { type: 'string' };
let sent;
let answer = { status: 200, body: envelope('<Done/>') };
const upstream = createServer(async (request, response) => {
  sent = { headers: request.headers, body: await text(request) };
  response.writeHead(answer.status, { 'content-type': 'text/xml' }).end(answer.body);
  answer = { status: 200, body: envelope('<Done/>') };
});
afterAll(() => void upstream.close());

const made = sharedProject();
let api;
beforeAll(async () => {
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const soap = {
    endpoint: `http://127.0.0.1:${Object(upstream.address()).port}`,
    operation: 'Find',
    namespace: 'urn:shop',
  };
  const input = { properties: { a: string, b: string } };
  const content = [
    { name: 'b', as: 'attribute', from: 'b' },
    { name: 'a', from: 'a' },
  ];
  made.write({
    'toolc.yaml': { version: 1, name: 'sample' },
    ...tool('templated', { input, soap: { ...soap, bodyTemplate: '<Find b="{b}">\n <a>{a}</a>\n</Find>' } }),
    ...tool('structured', { input, soap: { ...soap, body: [{ name: 'Find', content }] } }),
    ...tool('plain', {
      input: {
        properties: {
          ids: { type: 'array', items: { type: 'number' } },
          to: { type: 'object', properties: { city: string } },
        },
      },
      soap: { ...soap, version: 1.2 },
    }),
    ...tool('typed', {
      soap: { ...soap, responseMapping: { dataPath: 'R' } },
      output: {
        type: 'object',
        properties: {
          ids: { type: 'array', items: { type: 'integer' } },
          code: string,
          big: { type: ['integer', 'string'] },
          ok: { type: 'boolean' },
        },
      },
    }),
  });
  await made.must('generate');
  api = client((await made.serve()).url, await made.key('--scopes', '', '--rate', '99999'));
});

test('no argument escapes its place', async () => {
  const parser = new XMLParser({
    ignoreAttributes: false,
    removeNSPrefix: true,
    parseTagValue: false,
    trimValues: false,
    htmlEntities: true,
  });
  const piece = fc.constantFrom(
    '<',
    '>',
    '"',
    "'",
    '&',
    '</a>',
    '<x/>',
    ']]>',
    '<!--',
    '{b}',
    ' c="',
    '\r\n',
    'é😀',
    '$&',
  );
  const hostile = fc.array(piece, { minLength: 1 }).map((pieces) => pieces.join(''));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('templated', 'structured'), hostile, hostile, async (name, a, b) => {
      expect((await api.call(name, { a, b })).status).toBe(200);
      expect(parser.parse(sent.body).Envelope.Body).toEqual({ Find: { a, '@_b': b } });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('an absent argument drops its element or attribute, and a character beyond XML is refused', async () => {
  await api.call('templated', {});
  expect(sent.body).toContain('<soap:Body><Find xmlns="urn:shop"></Find></soap:Body>');
  expect(sent.headers.soapaction).toBe('"urn:shop/Find"');
  expect(await api.call('templated', { a: '\u0001' })).toMatchObject({
    status: 422,
    text: expect.stringContaining('cannot hold'),
  });
});

test('without a template the arguments are elements, but only those that are declared', async () => {
  await api.call('plain', { to: { city: 'Oslo' }, ids: [1, 1e-7] });
  expect(sent.body).toContain('<ids>1</ids><ids>0.0000001</ids><to><city>Oslo</city></to>');
  expect(sent.body).toContain('http://www.w3.org/2003/05/soap-envelope');
  expect(sent.headers['content-type']).toBe('application/soap+xml; charset=utf-8; action="urn:shop/Find"');
  expect((await api.call('plain', { to: { admin: true } })).status).toBe(422);
});

test('the output schema types the reply', async () => {
  answer.body = envelope('<R><ids>1</ids><code>007</code><big>9007199254740993</big><ok>1</ok><x u="m">2</x></R>');
  expect((await api.call('typed', {})).body.data.result).toEqual({
    ids: [1],
    code: '007',
    big: '9007199254740993',
    ok: true,
    x: { u: 'm', _text: '2' },
  });
});

test.each([
  [
    500,
    envelope('<e:Fault><faultcode>e:Client</faultcode><faultstring>No such order</faultstring></e:Fault>'),
    422,
    'No such order',
  ],
  [
    200,
    envelope(
      '<e:Fault><e:Code><e:Value>e:Receiver</e:Value></e:Code><e:Reason><e:Text>Disk full</e:Text></e:Reason></e:Fault>',
    ),
    502,
    'Disk full',
  ],
  [200, `<!DOCTYPE x [<!ENTITY a "b">]>${envelope('<R>&a;</R>')}`, 502, 'DOCTYPE is not allowed'],
  [200, envelope('<R/>').slice(0, -9), 502, 'cut off'],
  [403, 'Go away', 422, 'Go away'],
])('a failure reaches the caller with its text (%#)', async (status, body, expected, words) => {
  answer = { status, body };
  expect(await api.call('plain', {})).toMatchObject({ status: expected, text: expect.stringContaining(words) });
});

test('the check refuses what could not run as written', async () => {
  const cases = {
    'unclosed tag': { bodyTemplate: '<F><a>{a}</a>' },
    '{c} names no argument': { bodyTemplate: '<F>{a}{c}</F>' },
    'Nothing uses the argument': { bodyTemplate: '<F/>' },
    'CDATA section': { bodyTemplate: '<F><![CDATA[{a}]]></F>' },
    'namespace cannot hold': { bodyTemplate: '<F xmlns="{a}"/>' },
    'no type T': { body: [{ name: 'F', from: 'a', content: 'T' }] },
  };
  const tools = Object.values(cases).map((soap, index) =>
    tool(`bad${index}`, {
      input: { properties: { a: string } },
      soap: { endpoint: 'http://127.0.0.1', operation: 'F', ...soap },
    }),
  );
  const { code, stdout, stderr } = await project(
    Object.assign({ 'toolc.yaml': { version: 1, name: 'bad' } }, ...tools),
  ).toolc('check');
  expect(code).not.toBe(0);
  for (const words of Object.keys(cases)) expect(stdout + stderr).toContain(words);
});
