import { generateSync } from 'json-schema-faker';
import { getOwn } from '../../base/json.js';
import { patternOf } from '../../base/regexp/match.js';
import type { Constraint } from '../../schema/normal-form/shape.js';

const MAX_TEXT_LENGTH = 100_000;

/** Plainly sample data, since a read handler really gets it. */
const FORMAT_SAMPLES: Record<string, string> = {
  date: '2027-01-31',
  time: '12:00:00Z',
  'date-time': '2027-01-31T12:00:00Z',
  'iso-time': '12:00:00',
  'iso-date-time': '2027-01-31T12:00:00',
  duration: 'P1D',
  uri: 'https://example.com/',
  url: 'https://example.com/',
  email: 'someone@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uuid: '00000000-0000-4000-8000-000000000000',
  'json-pointer': '/a',
  'json-pointer-uri-fragment': '#/a',
  'relative-json-pointer': '0',
  byte: 'c2FtcGxl',
};

function valuesOf<T>(constraints: readonly Constraint[], ...keywords: string[]): T[] {
  return constraints.filter(([keyword]) => keywords.includes(keyword)).map(([, value]) => value as T);
}

/** Strings on both sides of each constraint, the likeliest to be valid first. */
export function stringEdges(constraints: readonly Constraint[], seed: number): string[] {
  const limits = valuesOf<number>(constraints, 'minLength', 'maxLength').filter((limit) => limit < MAX_TEXT_LENGTH);
  const lengths = limits.flatMap((limit) => [limit, limit + 1, Math.max(0, limit - 1)]);
  const [minLength, maxLength] = [
    valuesOf<number>(constraints, 'minLength')[0],
    valuesOf<number>(constraints, 'maxLength')[0],
  ];
  const patterns = valuesOf<string>(constraints, 'pattern');
  const matching = patterns.flatMap((pattern) => [
    ...[0, 1, 2, 3].flatMap((step) => fake({ pattern, minLength, maxLength }, seed + step)),
    ...atEachEnd(pattern).flatMap((fixed) => fake({ pattern: fixed }, seed)),
    ...lengths
      .filter((length) => length < 1000)
      .flatMap((length) => fake({ pattern, minLength: length, maxLength: length }, seed)),
  ]);
  const formatted = valuesOf<string>(constraints, 'format').flatMap((format) => getOwn(FORMAT_SAMPLES, format) ?? []);
  return [
    ...new Set([
      ...formatted,
      ...matching,
      'a',
      ...lengths.map((length) => 'a'.repeat(length)),
      '',
      'é "%\' <&>\n😀',
      'A',
      '0',
    ]),
  ].filter((text) => patterns.every((pattern) => isJudgedInTime(pattern, text)));
}

/** A near miss is just what sets a backtracking pattern off, and nothing could then be said of it. */
function isJudgedInTime(pattern: string, text: string): boolean {
  return patternOf(pattern).verdict(text) !== undefined;
}

/** The pattern with each count such as `{3,10}` at its least, and at its most. */
function atEachEnd(pattern: string): string[] {
  return ['{$1}', '{$2}'].map((end) => pattern.replace(/\{(\d+),(\d{1,3})\}/g, end)).filter((it) => it !== pattern);
}

function fake(schema: object, seed: number): string[] {
  try {
    return [String(generateSync({ type: 'string', ...schema }, { seed }))];
  } catch {
    // It does not know all of the syntax of patterns. The plain candidates may still fit.
    return [];
  }
}

/** Numbers on both sides of each constraint. */
export function numberEdges(constraints: readonly Constraint[]): number[] {
  const bounds = valuesOf<number>(constraints, 'minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum');
  const steps = [1, ...valuesOf<number>(constraints, 'multipleOf')];
  const multiples = steps.flatMap((step) => [
    step,
    ...bounds.flatMap((bound) => [-1, 0, 1].map((by) => (Math.round(bound / step) + by) * step)),
  ]);
  const between = bounds.flatMap((bound) => [
    bound,
    bound - 0.5,
    bound + 0.5,
    ...bounds.map((other) => (bound + other) / 2),
  ]);
  const edges = [...multiples, 0, -1, ...between, 0.5, 1000, ...steps.map((step) => step * 1.5), 2 ** 31];
  return [...new Set(edges.map((edge) => edge + 0))].filter((edge) => Math.abs(edge) <= Number.MAX_SAFE_INTEGER);
}
