// Changes in what stands between a caller and a tool: a person's approval, or a rate.
import { mapValues } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import type { Rate, Tool } from '../../catalog/model.js';
import { proposerName } from '../../catalog/proposals.js';
import { rateInWords } from '../../catalog/rate.js';
import { implies } from '../../catalog/scopes.js';
import { LOCAL, mapRefs } from '../../schema/references.js';
import type { SchemaObject, Schemas } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { type Rule, showRule, textOf, uncovered } from './fields.js';
import { Inclusion } from './inclusion.js';
import { nearestFirst } from './places.js';
import type { Note } from './rules.js';

const MAX_SEARCHED = 5;

/** For a tool that has `propose` and had none, or is itself new. */
export function proposeAdded({ name, propose }: Tool): Note[] {
  if (!propose) return [];
  const { scopes, returns } = propose;
  const told = returns ? `, and is told ${listOf(returns.toSorted(), 'and', returns.length)} of the result` : '';
  const message = `A model with ${showRule(scopes)} can now propose it, by ${proposerName(name)}${told}.`;
  return [{ code: 'propose-added', path: ['propose'], message }];
}

export const proposeChanges: Rule<Tool> = ({ before, after, note }) => {
  const [had, has] = [before.propose, after.propose];
  if (!had) return proposeAdded(after);
  if (!has) {
    const message = `It can no longer be proposed, so ${proposerName(before.name)} is gone.`;
    return [note(before.deprecated ? 'deprecated-tool-removed' : 'propose-dropped', message)];
  }
  const lead = `Proposing it needed ${showRule(had.scopes)}, and now needs ${showRule(has.scopes)}`;
  const [told, tells] = [had.returns ?? [], has.returns ?? []];
  const [more, fewer] = [uncovered(told, tells), uncovered(tells, told)];
  const [scopes, returns] = ['scopes', 'returns'].map((key) => ({ path: ['propose', key] }));
  return [
    !implies(had.scopes, has.scopes) && note('scope-added', `${lead}, so some keys can no longer.`, scopes),
    !implies(has.scopes, had.scopes) && note('propose-widened', `${lead}, so more keys can.`, scopes),
    more.length > 0 &&
      note('propose-widened', `A proposer is now also told ${listOf(more, 'and', more.length)}.`, returns),
    fewer.length > 0 && note('pick-narrowed', `A proposer is no longer told all of ${listOf(fewer, 'and')}.`, returns),
  ];
};

export const confirmChanges: Rule<Tool> = ({ before, after, catalogs, note }) => {
  if (!before.confirm && !after.confirm) return [];
  if (!after.confirm) return [note('confirm-dropped', 'It now runs without a person confirming it.')];
  if (!before.confirm)
    return [
      note('confirm-required', `A person must now confirm ${after.confirm === true ? 'each call' : 'some calls'}.`),
    ];

  const [was, is] = [whenOf(before), whenOf(after)];
  const identity = textOf([was, is]);
  const freed = callsBetween(withBound(after), catalogs.after.schemas, was, is);
  const held = callsBetween(withBound(before), catalogs.before.schemas, is, was);
  const doubt = 'It could not be decided whether';
  return [
    // Only a proof lets a condition pass.
    freed &&
      note(
        'confirm-narrowed',
        'witness' in freed
          ? 'Some calls that a person had to confirm now run without.'
          : `${doubt} a person still confirms all the calls that they had to.`,
        { identity, ...freed },
      ),
    held &&
      'witness' in held &&
      note('confirm-required', 'A person must now confirm more calls.', { identity, ...held }),
    held && !freed && !('witness' in held) && note('undecided', `${doubt} a person must confirm more calls.`),
  ];
};

function whenOf({ confirm }: Tool): SchemaObject {
  return typeof confirm === 'object' ? confirm.when : {};
}

/** All that `when` may be given. With bound arguments it is somewhat more, as a closed input would take none of them. */
function withBound({ input, bind }: Tool): SchemaObject {
  if (!bind) return input;
  const { properties, required = [], $defs = {} } = input;
  const bound = mapValues(bind, ({ from }) =>
    typeof from === 'object' && 'value' in from ? { const: from.value } : {},
  );
  return {
    type: 'object',
    properties: { ...properties, ...bound },
    required: [...required, ...Object.keys(bind)],
    $defs,
  };
}

/** Valid calls that fit one condition and not the other. Nothing if it is proved that there are none. */
function callsBetween(
  input: SchemaObject,
  shared: Schemas,
  fitted: SchemaObject,
  missed: SchemaObject,
): Pick<Note, 'witness'> | undefined {
  // The condition's definitions go beside the input's, under names that no bundled schema has.
  const { $defs: own, ...call } = input;
  const { $defs = {}, ...condition } = mapRefs(fitted, (ref) => `${LOCAL}when:${ref.slice(LOCAL.length)}`);
  const renamed = Object.fromEntries(Object.entries($defs).map(([name, it]) => [`when:${name}`, it]));
  const inner = { allOf: [call, condition], $defs: { ...own, ...renamed } };
  const inclusion = new Inclusion(new Validator(inner, { shared }), new Validator(missed));
  const gaps = nearestFirst(inclusion.gaps());
  for (const gap of gaps.slice(0, MAX_SEARCHED)) {
    const found = inclusion.witness(gap, inner, missed);
    if (found) return { witness: found.value };
  }
  return gaps.length > 0 ? {} : undefined;
}

export const rateChanges: Rule<Tool> = ({ before: { rate: was }, after: { rate: is }, note }) => {
  const lead = `Its rate was ${showRate(was)}, and is now ${showRate(is)}`;
  return [
    allowsMore(is, was) && note('rate-loosened', `${lead}, so a credential can make more calls in a row.`),
    allowsMore(was, is) && note('rate-tightened', `${lead}, so calls that ran may now get a 429.`),
  ];
};

/** Whether `a` lets more calls through in one of `b`'s windows than `b` does. */
function allowsMore(a: Rate | undefined, b: Rate | undefined): boolean {
  return b !== undefined && (a === undefined || a.calls * Math.ceil(b.windowMs / a.windowMs) > b.calls);
}

const showRate = (rate: Rate | undefined) => (rate ? rateInWords(rate) : 'unlimited');

export const summaryChanges: Rule<Tool> = ({ before, after, note }) => [
  before.summary === undefined
    ? note('setting-changed', 'It now has a summary.')
    : note('description-changed', 'Its summary changed, which may change what a person approves.', {
        identity: after.summary,
      }),
];
