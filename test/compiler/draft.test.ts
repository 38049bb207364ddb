import { expect, test } from 'vitest';
import { Draft } from '../../dist/compiler/emit/draft.js';

test('a very large file loses none of its text', () => {
  const size = 180_000_000;
  const { bytes } = new Draft().add('[').add('a'.repeat(size)).add('é]').finish();
  expect(bytes.length).toBe(size + 4);
  expect(bytes.toString('utf8', size)).toBe('aé]');
});
