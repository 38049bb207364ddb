import fc from 'fast-check';
import { adapt, InvalidArguments } from 'toolc';
import { expect, test } from 'vitest';
import { expectLaws, validatorOf } from './laws.js';
import { generator, randomSchema, sampler } from './random-schemas.js';

// A longer search: SEED=7 RUNS=5000 npx vitest run test/dialects/properties
const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150), endOnFailure: true };

test('every dialect of a random schema is accepted, and loses no valid arguments', { timeout: 3_600_000 }, () => {
  let tried = 0;
  const property = fc.property(randomSchema, fc.nat(), (schema, seed) => {
    const random = generator(seed);
    const valid = Array.from({ length: 20 }, sampler(schema, random)).filter(validatorOf(schema));
    tried += valid.length;
    expectLaws(schema, valid);
  });
  fc.assert(property, options);
  expect(tried).toBeGreaterThan(options.numRuns * 5);
});

test('whatever is sent, valid plain arguments pass unchanged and nothing invalid comes out', {
  timeout: 3_600_000,
}, () => {
  const outcomes = { plain: 0, decoded: 0, refused: 0 };
  const property = fc.property(randomSchema, randomSchema, fc.nat(), (schema, other, seed) => {
    const random = generator(seed);
    const { schema: wire, decode } = adapt(schema, 'openai-strict');
    const isValid = validatorOf(schema);
    const [own, foreign, wired] = [schema, other, wire].map((it) => sampler(it, random));
    for (let round = 0; round < 20; round++) {
      const plain = { ...foreign(), ...own() };
      const onWire = { ...wired(), ...(round % 4 === 0 && plain) };
      if (isValid(plain) && !JSON.stringify(plain).includes('a__json')) {
        expect(decode(plain)).toBe(plain);
        outcomes.plain++;
      }
      let decoded;
      try {
        decoded = decode(onWire);
      } catch (error) {
        if (!(error instanceof InvalidArguments)) throw error;
      }
      expect(decoded === undefined || isValid(decoded)).toBe(true);
      outcomes[decoded ? 'decoded' : 'refused']++;
    }
  });
  fc.assert(property, options);
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(options.numRuns);
});
