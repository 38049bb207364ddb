import { hash } from 'node:crypto';
import { canonicalJson } from '../../base/json.js';
import { type Resolve, reachableRefs } from '../../schema/references.js';
import { ASSERTIONS, type Schema } from '../../schema/schema.js';
import { transformSchema } from '../../schema/walk.js';
import type { Lead } from './evidence.js';
import type { Gap } from './gap.js';
import { placeName, type Side } from './places.js';
import type { ChangeCode, Note } from './rules.js';
import type { SchemaPair } from './versions.js';

const CODES: Record<Side, Partial<Record<Gap['kind'], ChangeCode>> & { other: ChangeCode }> = {
  input: {
    required: 'argument-required',
    key: 'argument-removed',
    claimed: 'input-key-claimed',
    other: 'input-narrowed',
  },
  output: {
    required: 'output-field-lost',
    enum: 'output-enum-grew',
    claimed: 'output-field-dropped',
    other: 'output-widened',
  },
};

/** Two patterns may differ and match the same strings. */
export function isDoubtful({ isShown, isUnsure, kind }: Lead): boolean {
  return !isShown && (isUnsure === true || ['undecided', 'pattern', 'format'].includes(kind));
}

/** A hash of all that a schema asks, and with `resolve` of all that it refers to. */
export function digest(schema: Schema = true, resolve?: Resolve): string {
  const targets = resolve ? [...reachableRefs(schema, resolve)].sort().map((ref) => resolve(ref) ?? true) : [];
  const asked = (it: Schema) =>
    transformSchema(it, (node) => Object.fromEntries(Object.entries(node).filter(([key]) => ASSERTIONS.has(key))));
  return hash('sha256', canonicalJson([schema, ...targets].map(asked)));
}

function about(lead: Lead, side: Side): Omit<Note, 'code' | 'message'> {
  return { path: [side], site: lead.site, ...(lead.witness && { witness: lead.witness.value }) };
}

/** For an input that takes less, or an output that promises less. */
export function lossNote({ side }: SchemaPair, lead: Lead): Note {
  const { kind, demand } = lead;
  const place = placeName(side, lead.path);
  const code = isDoubtful(lead) ? 'undecided' : (CODES[side][kind] ?? CODES[side].other);
  const change = side === 'input' ? `${place} must now ${demand}` : `${place} is no longer sure to ${demand}`;
  const wordings: Partial<Record<ChangeCode, string>> = {
    undecided: `It could not be decided whether this matters: ${change}.`,
    'argument-required': `The argument ${place} is now required.`,
    'argument-removed':
      lead.path.at(-1) === '*'
        ? `Further keys (${place}) are no longer taken.`
        : `The argument ${place} is no longer taken.`,
    'input-key-claimed': `The argument ${place} is new, in an object that took any key: a call that sent it already may now be refused.`,
    ...(kind === 'key' && { 'output-widened': `The result may now have ${place}, which its schema ruled out.` }),
    'output-field-lost': `The result may now lack ${place}.`,
    'output-field-dropped': `The result's optional ${place} is no longer described.`,
  };
  const node = side === 'input' ? lead.demanding : lead.lacking;
  // The message of a narrowed input has the new demand, unless it was cut short. That of an output has only the old.
  const isUntold =
    lead.isWhole && (side === 'output' ? kind === 'undecided' || demand.startsWith('fit ') : /…$|\{\}/.test(demand));
  return {
    code,
    message: wordings[code] ?? `In the ${side}, ${change}.`,
    node,
    identity: isUntold ? `${lead.identity} ${digest(node)}` : lead.identity,
    ...about(lead, side),
  };
}

/** For an input that takes more, of a tool that changes something. `isNarrowedToo` is of the same place. */
export function gainNote({ versions }: SchemaPair, lead: Lead, isNarrowedToo: boolean): Note {
  const place = placeName('input', lead.path);
  const note = (code: ChangeCode, message: string): Note => ({
    code,
    message,
    node: lead.lacking,
    identity: `${lead.identity} ${digest(lead.lacking, versions.readers[1].resolve)}`,
    ...about(lead, 'input'),
  });
  const key = lead.path.at(-1);
  if (lead.kind === 'key' && typeof key === 'string' && key !== '*')
    return note('argument-added', `The argument ${place} is new.`);
  const wordings: Partial<Record<Gap['kind'], string>> = {
    key: key === '*' ? `further keys (${place}) are now taken` : `${place} is now taken`,
    required: `${place} may now be left out`,
    claimed: `${place} may now hold anything`,
  };
  const change = wordings[lead.kind] ?? `${key === undefined ? 'the arguments' : place} need no longer ${lead.demand}`;
  if (!isDoubtful(lead)) return note('input-loosened', `In the input, ${change}.`);
  // Only a proof lets such a tool's input pass, unless the place is seen to have been narrowed.
  return isNarrowedToo
    ? note('undecided', `It could not be decided whether this matters: ${change}.`)
    : note('input-loosened', `The input could not be proved to take no more: ${change}.`);
}
