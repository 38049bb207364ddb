import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outlineOf, parseInPieces } from '../../src/base/json-pieces.js';
import { parseKeepingDigits } from '../../src/base/json-text.js';

const RUNS = { seed: 15, numRuns: 3000 };
const inPieces = async (text, piece) => parseInPieces(text, outlineOf(text, piece), parseKeepingDigits, () => {});
const whole = async (text) => parseKeepingDigits(text);
/** As text, which shows the order of keys. */
const outcomeOf = (parsing) =>
  parsing.then(JSON.stringify, (error) => (error instanceof SyntaxError ? 'refused' : Promise.reject(error)));

const { json } = fc.letrec((tie) => {
  const key = fc.constantFrom('"a"', '"b"', '"c"', '"d"', '"7"', '"1"', '"__proto__"', '"\\"],:"');
  const members = fc.uniqueArray(fc.tuple(key, tie('json')), { selector: ([name]) => name, maxLength: 5 });
  return {
    json: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('0', 'null', '1e400', '9007199254740993', '"},["', '"\\\\"', '[ ]', '{   }'),
      fc.array(tie('json'), { maxLength: 5 }).map((items) => `[${items.join(' ,')}]`),
      members.map((all) => `{${all.map((member) => member.join(': ')).join()}}`),
    ),
  };
});

test('a text gives the same value however it is cut', () =>
  fc.assert(
    fc.asyncProperty(json, fc.nat(40), async (text, piece) => {
      expect(JSON.stringify(await inPieces(text, piece))).toBe(JSON.stringify(await whole(text)));
    }),
    RUNS,
  ));

test('a damaged text is refused in pieces exactly when it is refused whole', () => {
  const damage = fc.constantFrom('', ...',:[]{}" 1', '[0,0]', '[0,0]:0,', ',"a":[5]');
  return fc.assert(
    fc.asyncProperty(json, fc.nat(12), fc.nat(), fc.nat(2), damage, async (sound, piece, place, lost, added) => {
      const at = place % (sound.length + 1);
      const text = sound.slice(0, at) + added + sound.slice(at + lost);
      expect(await outcomeOf(inPieces(text, piece))).toBe(await outcomeOf(whole(text)));
    }),
    RUNS,
  );
});

test('a key may be repeated in another piece only with the same value', async () => {
  expect(await inPieces('{"a":[1,2],"b":0,"a":[1,2]}', 1)).toEqual({ a: [1, 2], b: 0 });
  await expect(inPieces('{"a":[1,2],"b":0,"a":[1,3]}', 1)).rejects.toThrow('repeats a key with another value: "a"');
});
