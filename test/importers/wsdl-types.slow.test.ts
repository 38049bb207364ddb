import { once } from 'node:events';
import { createServer } from 'node:http';
import { listen } from 'soap';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectLaws } from '../dialects/laws.js';
import { client } from '../support/http.js';
import { project, sharedProject } from '../support/project.js';

const element = (name, type, more = '') => `<xs:element name="${name}" type="${type}" ${more}/>`;
const derived = (name, base, content, more = '') => `<xs:complexType name="${name}" ${more}><xs:complexContent>
  <xs:extension base="t:${base}"><xs:sequence>${content}</xs:sequence></xs:extension></xs:complexContent></xs:complexType>`;
const ORDER = `<xs:complexType><xs:sequence>
  ${element('payment', 't:Payment', 'maxOccurs="unbounded"')}${element('address', 't:Address', 'minOccurs="0"')}
  <xs:element ref="t:remark" minOccurs="0"/></xs:sequence></xs:complexType>`;
const wsdl = (url, { policies = '', binding = '', input = '', ports = '' } = {}) => `
<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" targetNamespace="urn:shop"
  xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:shop" xmlns:p="http://www.w3.org/ns/ws-policy">${policies}
  <types><xs:schema targetNamespace="urn:shop" elementFormDefault="qualified">
    <xs:complexType name="Payment" abstract="true"><xs:sequence>${element('cents', 'xs:int')}</xs:sequence></xs:complexType>
    ${derived('Banked', 'Payment', '', 'abstract="true"')}
    ${derived('Card', 'Banked', element('code', 'xs:string'))}
    ${derived('Split', 'Payment', element('code', 'xs:int') + element('part', 't:Payment', 'maxOccurs="unbounded"'))}
    <xs:complexType name="Address"><xs:sequence>${element('city', 'xs:string')}</xs:sequence></xs:complexType>
    ${derived('Locker', 'Address', element('box', 'xs:int'))}
    ${element('remark', 'xs:string', 'abstract="true"')}
    <xs:element name="gift" substitutionGroup="t:remark"/><xs:element name="warning" substitutionGroup="t:remark"/>
    <xs:element name="GetQuote">${ORDER}</xs:element><xs:element name="GetQuoteResponse">${ORDER}</xs:element>
  </xs:schema></types>
  <message name="In"><part name="parameters" element="t:GetQuote"/></message>
  <message name="Out"><part name="parameters" element="t:GetQuoteResponse"/></message>
  <message name="Head"><part name="Session" element="t:gift"/></message>
  <portType name="Quotes"><operation name="GetQuote"><input message="t:In"/><output message="t:Out"/></operation></portType>
  <binding name="B" type="t:Quotes">${binding}<soap:binding style="document" transport="http://schemas.xmlsoap.org/soap/http"/>
    <operation name="GetQuote"><soap:operation soapAction="urn:GetQuote"/>
      <input>${input}<soap:body use="literal"/></input><output><soap:body use="literal"/></output></operation></binding>
  <service name="Shop"><port name="Quotes" binding="t:B"><soap:address location="${url}/quotes"/></port>${ports}</service>
</definitions>`;

const SETTINGS = { 'toolc.yaml': 'version: 1\nname: sample\n' };
const upstream = createServer();
afterAll(() => void upstream.close());
const made = sharedProject(SETTINGS);
let api;
let summary;
let received;
let reply;

const typed = (type, fields) => ({
  attributes: { 'xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance', xsi_type: { type, xmlns: 'urn:shop' } },
  ...fields,
});
const card = { xsi_type: 'Card', cents: 5, code: '007' };
const order = {
  payment: [card, { xsi_type: 'Split', cents: 9, code: 7, part: [card] }],
  address: { xsi_type: 'Locker', city: 'Oslo', box: 4 },
  gift: 'For Kim',
};
const plain = { payment: [card], address: { city: 'Oslo' } };

beforeAll(async () => {
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const source = wsdl(`http://127.0.0.1:${Object(upstream.address()).port}`);
  function GetQuote(request) {
    received = request;
    return reply;
  }
  await new Promise((resolve) => listen(upstream, '/quotes', { Shop: { Quotes: { GetQuote } } }, source, resolve));
  made.write({ 'shop.wsdl': source });
  summary = await made.must('import', 'wsdl', 'shop.wsdl');
  await made.must('generate');
  api = client((await made.serve()).url, await made.key('--scopes', 'READ_SHOP'));
});

test('derived types and substitutes are sent as the caller names them, and read by their xsi:type', async () => {
  const sent = typed('Card', { cents: 5, code: '007' });
  reply = {
    payment: [sent, typed('Split', { cents: 9, code: 7, part: [sent] })],
    address: typed('Locker', { city: 'Oslo', box: 4 }),
    gift: 'For Kim',
  };
  const { body } = await api.call('get_quote', order);
  expect(body.data?.result, JSON.stringify(body)).toEqual({ GetQuoteResponse: order });
  const named = (type) => ({ attributes: { 'xsi:type': `t:${type}` } });
  expect(received).toMatchObject({
    payment: [{ ...named('Card'), code: '007' }, named('Split')],
    address: named('Locker'),
    gift: 'For Kim',
  });
});

test('a type that is not abstract needs no name, and a reply may have one that the WSDL lacks', async () => {
  reply = { payment: [typed('Card', { cents: 5, code: '007' })], address: typed('Ship', { city: 'Oslo', deck: 2 }) };
  const { body } = await api.call('get_quote', plain);
  expect(received.address).toEqual({ attributes: { 'xsi:type': 't:Address' }, city: 'Oslo' });
  expect(body.data.result.GetQuoteResponse.address).toEqual({ city: 'Oslo', deck: '2' });
});

test.each([
  { payment: [{ cents: 5 }] },
  { payment: [{ xsi_type: 'Banked', cents: 5 }] },
  { payment: [{ ...card, part: [card] }] },
  { payment: [card], address: { city: 'Oslo', box: 4 } },
  { payment: [card], remark: 'abstract' },
])('%j is refused', async (input) => {
  received = undefined;
  expect([(await api.call('get_quote', input)).status, received]).toEqual([422, undefined]);
});

test('every dialect keeps the types apart', async () => {
  const listed = async (query) => (await api.get(`/v1/ai/tools?${query}`)).body.data[0];
  expectLaws((await listed('format=ayinbox')).input_schema, [order, plain]);
  const { address } = (await listed('format=openai&strict=true')).function.parameters.properties;
  expect(address.anyOf.flatMap(({ required }) => (required ? [required] : []))).toEqual([
    ['xsi_type', 'city'],
    ['xsi_type', 'city', 'box'],
  ]);
});

test('what the WSDL asks for and is not done is named', async () => {
  const source = wsdl('http://127.0.0.1:9', {
    policies: `<p:Policy Name="safe"><p:All><t:SupportingTokens><t:UsernameToken/></t:SupportingTokens>
      <t:OptimizedMimeSerialization/><t:RMAssertion p:Optional="true"/></p:All></p:Policy>`,
    binding: '<p:PolicyReference URI="#safe"/><t:UsingAddressing/>',
    input: '<p:PolicyReference URI="#lost"/><soap:header message="t:Head" part="Session" use="literal"/>',
    ports: '<port name="Spare" binding="t:B"><soap:address location="http://127.0.0.1:9/spare"/></port>',
  });
  const told = await project({ ...SETTINGS, 'a.wsdl': source }).must('import', 'wsdl', 'a.wsdl');
  for (const words of ['UsernameToken', 'MTOM', 'WS-Addressing', '#lost', 'header Session', 'port Spare']) {
    expect(told).toContain(words);
    expect(summary).not.toContain(words);
  }
  expect(told).not.toContain('ReliableMessaging');
});

const CARD = { name: 'Card', as: 'type', from: 'kind', content: [] };
test.each([
  ['only beside other types', { from: 'payment', content: [CARD, { name: 'cents', from: 'cents' }] }],
  ['in an element that has "from"', { content: [{ ...CARD, from: 'payment' }] }],
  ['cannot hold a choice of types', { from: 'payment', content: [{ ...CARD, content: [CARD] }] }],
])('a type that is written by hand is checked: %s', async (words, node) => {
  const tool = {
    name: 'get_fee',
    description: 'Gives the fee for a payment.',
    class: 'read',
    scopes: ['TOOLS_READ'],
    input: { type: 'object', properties: { payment: { type: 'object' } } },
    soap: { endpoint: 'https://shop.example.com', operation: 'GetFee', body: [{ name: 'GetFee', ...node }] },
  };
  const { code, stdout } = await project({ ...SETTINGS, 'tools/get_fee.yaml': JSON.stringify(tool) }).toolc('check');
  expect([code, stdout]).toEqual([1, expect.stringContaining(words)]);
});

test('the contract tests pass', async () => {
  expect(await made.toolc('test')).toMatchObject({ code: 0 });
});
