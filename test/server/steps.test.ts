import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inSlices, jsonInSteps } from '../../src/base/steps.js';

test.each([0, 1, 2, 5])('JSON that is written in steps to a depth of %i is the same', async (depth) => {
  const value = { gone: undefined, 'a"b': [undefined, null, { c: [], d: {}, e: 'é\n' }], f: 0 };
  expect(await inSlices(jsonInSteps(value, depth))).toBe(JSON.stringify(value));
});

test('other work gets in between slices', async () => {
  let hasGotIn = false;
  void setImmediate().then(() => {
    hasGotIn = true;
  });
  function* steps() {
    while (!hasGotIn) yield;
    return 'done';
  }
  expect(await inSlices(steps())).toBe('done');
});
