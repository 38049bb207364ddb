import { writeJson } from '../../base/json-text.js';
import { enumValuesOf, type SchemaObject } from '../../schema/schema.js';
import { walkSchema } from '../../schema/walk.js';
import { isAbbreviation } from '../abbreviate.js';
import { isSurelyWithin, measure } from '../rules/measure.js';
import type { Rules } from '../rules/rules.js';
import { violationsOf } from '../rules/violations.js';
import type { Source } from '../source.js';
import { type Assembly, assemble, notice, sentences } from './assemble.js';
import { withIdempotencyKey } from './idempotency-key.js';
import { type Plan, StrictPlanner, WireTooLargeError } from './strict.js';
import { enumInWords, sketch } from './words.js';

export interface Wire {
  schema: SchemaObject;
  notices: string[];
  /** What the notices are about, in a few words each: mostly keywords. */
  subjects: string[];
  encode(value: never): unknown;
}

/** For a provider that states no limit on nesting. */
const DEFAULT_MAX_DEPTH = 30;
/** Parts that recur are written out again at each depth. An abbreviated input gives up levels to stay this short. */
const ABBREVIATED = { mostLevels: 6, leastLevels: 3, characters: 40_000 };

/** The strict wire, or the rules that it would break. Under size limits there always is one: JSON text takes up the excess. */
export function strictWire(source: Source, rules: Rules): Wire | string[] {
  const { limits } = rules;
  const within = (deepest: number, sharesAll: boolean) =>
    plan(source, rules, () => new StrictPlanner(source, rules, deepest, sharesAll).root(source.normal.root));
  const natural = within(DEFAULT_MAX_DEPTH, true);
  if (!limits) {
    const violations = natural ? violationsOf(natural.schema, rules) : ['it is too large'];
    return natural && violations.length === 0 ? natural : violations;
  }
  // Room is always left for the retry key, so that a tool has one wire whatever its class.
  const isTaken = (wire: Wire) => violationsOf(withIdempotencyKey(wire.schema, rules), rules).length === 0;
  if (natural && isSurelyWithin(natural.schema, limits.levels) && isTaken(natural)) return natural;
  const isAbbreviated = isAbbreviation(source.schema);
  const isLong = ({ schema }: Wire, deepest: number) =>
    isAbbreviated && deepest > ABBREVIATED.leastLevels && JSON.stringify(schema).length > ABBREVIATED.characters;
  for (let deepest = isAbbreviated ? ABBREVIATED.mostLevels : limits.levels; deepest > 0; deepest--) {
    const wire = within(deepest, false);
    if (wire && !isLong(wire, deepest) && isTaken(wire)) return wire;
  }
  const { otherJson } = source.spelling;
  const unenforced = [`JSON text of the arguments, which must match ${sketch(source.schema, source.resolve)}.`];
  return plan(source, rules, () => ({
    schema: {
      type: 'object',
      properties: { [otherJson]: { type: 'string', unenforced } },
      required: [otherJson],
      additionalProperties: false,
    },
    encode: (value) => ({ [otherJson]: writeJson(value) }),
  })) as Wire;
}

function plan(source: Source, rules: Rules, make: () => Plan): Wire | undefined {
  try {
    const { schema, encode } = make();
    const assembly = assemble(source.described(schema), rules);
    if (rules.limits) fitEnums(assembly, rules.limits);
    return { schema: assembly.schema, notices: [...assembly.notices], subjects: [...assembly.subjects], encode };
  } catch (error) {
    if (error instanceof WireTooLargeError) return undefined;
    throw error;
  }
}

/** Moves the largest enums into words until the rest are within the limits. */
function fitEnums({ schema, notices, subjects, places }: Assembly, limits: NonNullable<Rules['limits']>): void {
  const size = measure(schema, 0);
  const roomForKey = 100;
  const fits = () => size.enumValues <= limits.enumValues && size.characters + roomForKey <= limits.characters;
  if (fits()) return;
  const nodes: SchemaObject[] = [];
  walkSchema(schema, (node) => enumValuesOf(node).length > 0 && nodes.push(node));
  const weightOf = (node: SchemaObject) =>
    enumValuesOf(node).length / limits.enumValues + enumValuesOf(node).join('').length / limits.characters;
  for (const node of nodes.sort((a, b) => weightOf(b) - weightOf(a))) {
    if (fits()) return;
    const values = enumValuesOf(node);
    size.enumValues -= values.length;
    size.characters -= values.join('').length;
    delete node.enum;
    delete node.const;
    node.description = sentences(node.description, enumInWords(values));
    notices.add(notice(places.get(node) ?? '', enumInWords(values)));
    subjects.add('enum');
  }
}
