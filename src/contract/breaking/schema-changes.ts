import { ASSERTIONS, type SchemaObject } from '../../catalog/schema.js';
import type { Validator } from '../../catalog/validator.js';
import { describedChanges } from './described-changes.js';
import type { Gap } from './gap.js';
import { Inclusion } from './inclusion.js';
import { placeName, type Side, startsWith } from './places.js';
import type { ChangeCode, Note } from './rules.js';
import { idMaker } from './sameness.js';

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

/** An input must take all that it took, and an output must give nothing that it did not. */
export function schemaChanges(side: Side, before: Validator, after: Validator): Note[] {
  const [inner, outer] = side === 'input' ? [before, after] : [after, before];
  const inclusion = new Inclusion(inner, outer);
  const gaps = inclusion.gaps();
  const notes = essential(gaps.map((gap) => ({ gap, note: noteOf(side, gap, inclusion.witness(gap)) })));

  notes.push(...describedChanges(side, before, after, gaps));
  const isHarmless = gaps.length === 0 && notes.every(({ code }) => code !== 'argument-removed');
  const gains = isHarmless ? new Inclusion(outer, inner).gaps() : [];
  if (gains.length > 0) {
    const places = [...new Set(gains.map((gap) => placeName(side, gap.path)))].slice(0, 10).join(', ');
    const [code, verb] =
      side === 'input' ? (['input-widened', 'takes'] as const) : (['output-narrowed', 'promises'] as const);
    notes.push({ code, path: [side], message: `The ${side} ${verb} more than it did: ${places}.` });
  }
  return notes;
}

/** One note for one edit: leaves out what follows from another finding, or only repeats it. */
function essential(found: { gap: Gap; note: Note }[]): Note[] {
  const sure = found.filter(({ note }) => note.code !== 'undecided');
  const isImplied = (gap: Gap, note: Note) =>
    sure.some(({ gap: other, note: said }) => {
      const [isAround, isWithin] = [startsWith(other.path, gap.path), startsWith(gap.path, other.path)];
      // Once a witness shows a place to have changed, doubts about that place and those around it add nothing.
      if (note.code === 'undecided' || gap.kind === 'undecided')
        return isAround && 'witness' in said && other.kind !== 'undecided';
      if (gap.kind === 'claimed' && other.kind === 'required' && isAround && isWithin) return true;
      // A schema that is gone altogether takes all its fields along.
      return (
        isWithin && !isAround && other.kind === 'type' && other.lacking !== undefined && saysNothing(other.lacking)
      );
    });
  const notes = new Map<string, Note>();
  const idOf = idMaker();
  const sites = new Map<string, string>();
  const placeOf = ({ gap }: { gap: Gap }) => placeName('input', gap.path);
  // A schema that is reached by many paths, as a recursive one is, changed once: the shortest path names it.
  const nearestFirst = found.toSorted(
    (a, b) => a.gap.path.length - b.gap.path.length || (placeOf(a) < placeOf(b) ? -1 : Number(placeOf(a) > placeOf(b))),
  );
  for (const { gap, note } of nearestFirst) {
    const site = JSON.stringify([
      note.code,
      gap.demand,
      gap.path.at(-1),
      idOf(gap.demanding ?? true),
      idOf(gap.lacking ?? true),
    ]);
    if (!sites.has(site)) sites.set(site, note.message);
    if (sites.get(site) !== note.message) continue;
    const twin = notes.get(`${note.code} ${note.message}`);
    if (isImplied(gap, note)) continue;
    const identity = [...new Set([twin?.identity, note.identity])].sort().join('');
    notes.set(`${note.code} ${note.message}`, { ...(twin && 'witness' in twin ? twin : note), identity });
  }
  return [...notes.values()];
}

function saysNothing(node: SchemaObject): boolean {
  return !Object.keys(node).some((keyword) => ASSERTIONS.has(keyword));
}

function noteOf(side: Side, gap: Gap, witness: { value: unknown } | undefined): Note {
  const place = placeName(side, gap.path);
  // Two patterns may differ and match the same strings.
  const isDoubtful = !witness && (gap.isUnsure || ['undecided', 'pattern', 'format'].includes(gap.kind));
  const code = isDoubtful ? 'undecided' : (CODES[side][gap.kind] ?? CODES[side].other);
  const change = side === 'input' ? `${place} must now ${gap.demand}` : `${place} is no longer sure to ${gap.demand}`;
  const wordings: Partial<Record<ChangeCode, string>> = {
    undecided: `It could not be decided whether this matters: ${change}.`,
    'argument-required': `The argument ${place} is now required.`,
    'argument-removed':
      gap.path.at(-1) === '*'
        ? `Further keys (${place}) are no longer taken.`
        : `The argument ${place} is no longer taken.`,
    'input-key-claimed': `The argument ${place} is new, in an object that took any key: a call that sent it already may now be refused.`,
    ...(gap.kind === 'key' && { 'output-widened': `The result may now have ${place}, which its schema ruled out.` }),
    'output-field-lost': `The result may now lack ${place}.`,
    'output-field-dropped': `The result's optional ${place} is no longer described.`,
  };
  return {
    code,
    message: wordings[code] ?? `In the ${side}, ${change}.`,
    path: [side],
    node: side === 'input' ? gap.demanding : gap.lacking,
    identity: gap.identity,
    ...(witness && { witness: witness.value }),
  };
}
