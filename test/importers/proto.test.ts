import { expect, onTestFinished, test } from 'vitest';
import { PROTOS, SHOP_FILES, startShop } from '../support/grpc.js';
import { client } from '../support/http.js';
import { project } from '../support/project.js';

const SETTINGS = { 'toolc.yaml': 'version: 1\nname: sample\n' };

test('imported methods can be called, whatever the line ends of the source', { timeout: 30_000 }, async () => {
  const shop = await startShop(project(SHOP_FILES).dir);
  onTestFinished(shop.stop);
  const made = project({ ...SETTINGS, ...PROTOS });
  const run = () => made.must('import', 'proto', 'shop/v1/shop.proto', '--base-url', shop.url);
  expect(await run()).toContain('not found: google/api/annotations.proto');
  expect(made.read('tools/shop/get_item.yaml')).toContain('description: Gives the item back.');

  const before = made.read('toolc.yaml');
  for (const [path, text] of Object.entries(PROTOS)) made.write({ [path]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
  expect(await run()).toContain('0 new, 0 updated');
  expect(made.read('toolc.yaml')).toBe(before);

  await made.must('generate');
  const api = client((await made.serve()).url, await made.key('--scopes', 'READ_SHOP'));
  const item = { id: '9007199254740993', parts: [{ parts: [{ size: 'LARGE' }] }] };
  expect((await api.call('get_item', item)).body).toMatchObject({ data: { result: item } });
  expect((await api.call('list_items', { count: 2 })).body.data.result).toMatchObject([{ id: '0' }, { id: '1' }]);
  expect((await api.call('count_items', { messages: [{}, {}, {}] })).body.data.result.count).toBe(3);
});

test('a file that is not proto is refused with the cause', async () => {
  const { stderr } = await project({ ...SETTINGS, 'a.proto': '<html>' }).toolc('import', 'proto', 'a.proto');
  expect(stderr).toContain('a.proto is not a proto file: illegal token');
});
