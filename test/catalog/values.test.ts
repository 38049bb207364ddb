import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonWriteError, toJsonData } from '../../src/base/json-data.js';
import { findExcess, parseJson, parseKeepingDigits, writeJson } from '../../src/base/json-text.js';
import { Secrets } from '../../src/outbound/secrets.js';

const holds = (property) => fc.assert(property, { seed: 15, numRuns: 1000 });
const digits = (maxLength) =>
  fc.string({ unit: fc.constantFrom(...'0123456789009'), minLength: 1, maxLength, size: 'max' });
const decimals = fc
  .tuple(
    fc.constantFrom('', '-'),
    digits(20).map(BigInt),
    fc.option(digits(20), { freq: 3 }),
    fc.option(fc.integer({ min: -420, max: 420 }), { freq: 2 }),
  )
  .map(
    ([sign, whole, fraction, power]) =>
      `${sign}${whole}${fraction ? `.${fraction}` : ''}${power === null ? '' : `e${power}`}`,
  );

/** A decimal as a whole number of the smallest unit that any of them has. */
function exactly(decimal) {
  const [mantissa, power = 0] = String(decimal).split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return BigInt(whole + fraction) * 10n ** BigInt(500 + Number(power) - fraction.length);
}

test('a number keeps its value in a reply, and in arguments keeps it or is refused', () =>
  holds(
    fc.property(decimals, (decimal) => {
      const [received] = Object(parseKeepingDigits(`[${decimal}]`));
      const argument = parseJson(`[${decimal}]`);
      if (typeof received === 'string') expect(findExcess(argument)).toEqual({ kind: 'number', path: [0] });
      else expect(argument).toEqual([received]);
      const spellings = typeof received === 'string' ? [received] : [received, received.toPrecision(17)];
      expect(spellings.map(exactly)).toContain(exactly(decimal));
    }),
  ));

test('a double passes in its shortest form, and a short one as C prints it', () =>
  holds(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }).filter(Boolean), (double) => {
      expect(parseJson(writeJson([double]))).toEqual([double]);
      const short = Number(double.toPrecision(12));
      if (short && Math.abs(short) < 1e12) expect(parseKeepingDigits(short.toPrecision(17))).toBe(short);
    }),
  ));

test.each([
  '0.017317908137206298',
  '134262260.05596739',
  '99999999999999.99',
  '80000000000000.09',
  '800000000000000.13',
  '1e400',
  '-1E-400',
  '9007199254740993e0',
])('%s is not rounded', (decimal) => expect(parseKeepingDigits(`{"1e400":${decimal}}`)).toEqual({ '1e400': decimal }));

test('any JSON is read and written as it is, and its beginning alone is refused', () =>
  holds(
    fc.property(fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\:{[1e9\ud800') }), fc.nat(), (value, cut) => {
      const text = writeJson([value]);
      const parsed = parseKeepingDigits(text);
      expect(parsed).toEqual(JSON.parse(text));
      expect(toJsonData(parsed)).toBe(parsed);
      expect(() => parseKeepingDigits(text.slice(0, cut % text.length))).toThrow(SyntaxError);
    }),
  ));

test('a key may be repeated only with the same value', () => {
  expect(parseJson('{"a":{"a":[1,2]}, "a": {"a":[1,2]} }')).toEqual({ a: { a: [1, 2] } });
  for (const text of ['{"a":1,"a":2}', '[{"b":{"a":[1],"c":{},"\\u0061":[2]}}]'])
    expect(() => parseJson(text)).toThrow('repeats a key with another value: "a"');
});

test('a value that JSON cannot hold is refused by its path, wherever it is', () => {
  const lost = fc.constantFrom(
    Number.NaN,
    -Infinity,
    new Date(Number.NaN),
    Promise.resolve(),
    new Error(),
    /x/,
    Symbol(),
  );
  holds(
    fc.property(lost, fc.array(fc.oneof(fc.constant(0), fc.string())), fc.boolean(), (value, path, isCollection) => {
      const around = (inner, key) =>
        key === 0
          ? isCollection
            ? new Set([inner])
            : [inner]
          : isCollection
            ? new Map([[key, inner]])
            : { [key]: inner };
      expect(() => toJsonData(path.reduceRight(around, value))).toThrow(expect.objectContaining({ path }));
    }),
  );
});

test('a result that shares its parts is refused for its size before it is written out', () => {
  const doubled = Array.from({ length: 80 }).reduce((part) => [part, part], 'x'.repeat(1000));
  expect(() => toJsonData(doubled)).toThrow(JsonWriteError);
});

test('a credential is removed in every spelling, and the rest of the JSON stays', () =>
  holds(
    fc.property(fc.string({ minLength: 6 }), fc.jsonValue(), (tail, rest) => {
      const secret = `Zq8${tail}x`;
      const secrets = new Secrets();
      secrets.note(secret);
      const echoes = [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)];
      expect(secrets.scrubJson(JSON.stringify([echoes, rest]))).toBe(
        JSON.stringify([echoes.map(() => '[redacted]'), rest]),
      );
    }),
  ));
