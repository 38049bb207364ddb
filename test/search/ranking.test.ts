import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { atOnce } from '../../src/base/steps.js';
import { indexInSteps, MAX_QUERY_LENGTH } from '../../src/search/index.js';

const object = (properties) => ({ type: 'object', properties });
const tool = (name, description, more = {}) => ({
  name,
  description,
  class: 'read',
  toolsets: [],
  input: object({}),
  ...more,
});
const operation = (method, path, name, description) =>
  tool(name, description, { class: method === 'GET' ? 'read' : 'write', http: { method, path } });

const SCHEMAS = {
  Node: { description: 'A shelf in the warehouse.', ...object({ aisle: {}, parent: { $ref: '#/schemas/Node' } }) },
};

function searchOf(tools) {
  const index = atOnce(indexInSteps(tools, { tools, schemas: SCHEMAS }));
  return (query, limit = 5) => index.search(query, limit).map(({ name }) => name);
}

const TOOLS = [
  operation('GET', '/orders', 'get_orders', 'Returns orders.'),
  operation('GET', '/orders/{id}', 'get_orders_id', 'Returns an order.'),
  operation('POST', '/orders', 'post_orders', 'Creates an order.'),
  operation('POST', '/orders/{id}', 'post_orders_id', 'Updates an order.'),
  operation('DELETE', '/orders/{id}', 'delete_orders_id', 'Deletes an order.'),
  operation('GET', '/orders/{id}/notes', 'get_orders_id_notes', 'Returns the notes of an order.'),
  operation('GET', '/parcels/Kq7hush?token=hush', 'op_1', 'Does what it does.'),
  operation('POST', 'https://example.com/hooks/hush', 'op_2', 'Does what it does.'),
  tool('listDNSZones', 'As named.'),
  tool('post_giftvouchers', 'Takes an amount.'),
  tool('redeem', 'Spends a gift, or a voucher, through PayPal. See https://example.com/manual.'),
  tool('titled', 'Has a title.', { title: 'Weather forecast' }),
  tool('tagged', 'Has more words.', { keywords: ['zorblat'], toolsets: ['plumbing'] }),
  tool('ship', 'Takes arguments.', {
    input: object({ carrierCode: { type: 'string', description: 'Of the pallet.' }, by: { enum: ['zeppelin', 1] } }),
  }),
  tool('locate', 'Gives a result.', { output: object({ data: { type: 'array', items: { $ref: '#/schemas/Node' } } }) }),
  tool('cafe', 'Réserver une table au café.'),
  tool('tianqi', '查询城市的天气预报。'),
  tool('schet', 'Выставить счёт клиенту.'),
  tool('about', 'Is what it is.'),
];
const search = searchOf(TOOLS);

describe('the best match', () => {
  test.each([
    ['show all our orders', 'get_orders'],
    ['which orders are there?', 'get_orders'],
    ['look at order 1234', 'get_orders_id'],
    ['make a new order', 'post_orders'],
    ['could you please edit the order', 'post_orders_id'],
    ['get rid of that order', 'delete_orders_id'],
    ['throw the order away', 'delete_orders_id'],
    ['notes of an order', 'get_orders_id_notes'],
  ])('does what is asked: %s', (query, name) => expect(search(query)[0]).toBe(name));

  test.each([
    ['name', 'dns zone', 'listDNSZones'],
    ['title', 'forecasts', 'titled'],
    ['keywords', 'zorblat', 'tagged'],
    ['toolsets', 'plumbing', 'tagged'],
    ['path', 'parcel', 'op_1'],
    ["arguments' names", 'carrier', 'ship'],
    ["arguments' descriptions", 'pallet', 'ship'],
    ['choices', 'zeppelin', 'ship'],
    ["result's description", 'warehouse', 'locate'],
    ["result's fields", 'aisle', 'locate'],
  ])('is found by its %s', (_, query, name) => expect(search(query)[0]).toBe(name));

  test.each([
    ['palet', 'ship'],
    ['zepeplin', 'ship'],
    ['zorb', 'tagged'],
    ['dnszones', 'listDNSZones'],
    ['gift vouchers', 'post_giftvouchers'],
    ['paypal', 'redeem'],
    ['RESERVER', 'cafe'],
    ['明天天气怎么样', 'tianqi'],
    ['天', 'tianqi'],
    ['счет клиента', 'schet'],
  ])('is found however it is spelled: %s', (query, name) => expect(search(query)[0]).toBe(name));

  test('is the tool that the query names', () => {
    for (const { name } of TOOLS) expect(search(` ${name} `, 1)).toEqual([name]);
    expect(search('delete an order, after get_orders_id_notes')[0]).toBe('get_orders_id_notes');
  });

  test('is not deprecated, if another is as good', () => {
    const tools = [tool('a1', 'Counts sheep.', { deprecated: 'Use b1.' }), tool('b1', 'Counts sheep.')];
    expect(searchOf(tools)('sheep')).toEqual(['b1', 'a1']);
  });
});

test.each(['', ' \n', 'of the', '?!', '🙂', 'qqqqq', '__proto__', 'hush', 'example.com'])(
  'nothing matches %j',
  (query) => expect(search(query)).toEqual([]),
);

test('an empty index has no matches', () => expect(searchOf([])('order')).toEqual([]));

test('a long query is searched by its start', () => {
  expect(search(`zorblat ${'x'.repeat(1e6)}`)).toEqual(['tagged']);
  expect(search(`${' '.repeat(MAX_QUERY_LENGTH)}zorblat`)).toEqual([]);
});

test('tools that match alike come in the order of their names', () => {
  const tools = ['t3', 't1', 't4', 't2'].map((name) => tool(name, 'Counts sheep.'));
  expect(searchOf(tools)('sheep', 3)).toEqual(['t1', 't2', 't3']);
});

describe('for any tools and query', () => {
  const word = fc.constantFrom(
    ...'list delete remove order orders ordr gift voucher giftvoucher bill invoice customer client the 天气'.split(' '),
  );
  const text = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(' '));
  const name = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join('_'));
  const entries = fc.uniqueArray(fc.tuple(name, text, fc.boolean()), { selector: ([name]) => name, maxLength: 20 });
  const check = (...property) => fc.assert(fc.property(...property), { seed: 17, numRuns: 200 });

  test('tools that another index has, and its searches, change neither matches nor order', () => {
    check(entries, text, (entries, query) => {
      const make = ([name, description]) => tool(name, description);
      const alone = searchOf(entries.filter(([, , isVisible]) => isVisible).map(make))(query, 50);
      const all = entries.map(make);
      searchOf(all)(query);
      const visible = all.filter((_, at) => entries[at][2]).reverse();
      const index = atOnce(indexInSteps(visible, { tools: all, schemas: {} }));
      expect(index.search(query, 50).map(({ name }) => name)).toEqual(alone);
    });
  });

  test('a lower limit gives the start of the same list, whatever was searched before', () => {
    const anyText = fc.oneof(text, fc.string({ unit: 'binary' }));
    check(entries, text, anyText, fc.integer({ min: 1, max: 6 }), (entries, query, other, limit) => {
      const search = searchOf(entries.map(([name, description]) => tool(name, description)));
      const all = search(query, 50);
      search(other);
      expect(search(query, limit)).toEqual(all.slice(0, limit));
    });
  });
});
