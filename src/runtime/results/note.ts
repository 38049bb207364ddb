// What a model is told about a result that was cut. It is outside the fence, so it holds only our words and numbers.
import type { Cut } from './cut.js';
import { positionOf } from './pick.js';

/** How a model can get what was left out. */
export type Remedy = keyof typeof REMEDIES;

const REMEDIES = {
  read: 'To go on, use call_read_tool with the same name, arguments and pick.',
  replay: 'To go on, use call_write_tool with the same arguments, pick and idempotency_key, which runs nothing again.',
  narrow: 'For the rest, make a narrower call, such as with a filter or a smaller page.',
  script: 'For the rest, call this tool in run_code, where its result is whole, and return only what you need.',
  less: 'Return less from run_code: only the fields, items or totals that you need. A new run repeats its writes.',
  done: 'The write is done. Do not repeat it to see more: use a read tool.',
};

const canPage = (remedy: Remedy): boolean => remedy === 'read' || remedy === 'replay';

const UNITS = { list: 'items', object: 'fields', text: 'characters', key: 'characters' };

export interface Omissions {
  cuts: Cut[];
  /** The characters of JSON. */
  shown: number;
  whole: number;
  /** The attached texts from `first` on are cut or missing. */
  attachments?: { first: number; count: number };
  /** What was wrong with `pick` or `offset`. */
  remark?: string;
}

/** Cuts that lie deeper than `depth` are told of by the part that holds them, which makes for a shorter note. */
export function noteOn({ cuts, shown, whole, attachments, remark }: Omissions, remedy: Remedy, depth: number): string {
  const isPaged = canPage(remedy);
  const ordered = cuts.toSorted((a, b) => Number(b.isMain) - Number(a.isMain));
  const lines = new Set(
    ordered.map((cut) => (cut.isMain || cut.path.length <= depth ? lineOn(cut, isPaged) : partOn(cut, depth, isPaged))),
  );
  if (attachments) {
    const { first, count } = attachments;
    const next = isPaged
      ? ` Next: pick "@${first}"${first < count - 1 ? ` to "@${count - 1}", one at a time` : ''}.`
      : '';
    lines.add(`- Attached texts or errors: the last ${count - first} of ${count} are cut or left out.${next}`);
  }
  const unfinished = cuts.filter((cut) => cut.to < cut.total);
  return [
    remark,
    cuts.length > 0 && `The result is cut to fit: ${shown} of ${whole} characters are shown.`,
    ...lines,
    (unfinished.length > 0 || attachments) && REMEDIES[remedy],
    unfinished.some((cut) => cut.kind === 'list' || cut.kind === 'object') &&
      'A cursor in the result skips the items left out.',
  ]
    .filter(Boolean)
    .map((line) => `\n${line}`)
    .join('');
}

function lineOn({ kind, path, from, to, total, isMain }: Cut, isPaged: boolean): string {
  const part = to > from ? `${UNITS[kind]} ${from + 1} to ${to} of ${total}` : `none of ${total} ${UNITS[kind]}`;
  const line = `- ${kind === 'object' ? 'An' : 'A'} ${kind}: ${part}`;
  if (to >= total) return `${line}, which is its end.`;
  const pick = isMain ? '' : `add "${positionOf(path, kind === 'key')}" to pick, `;
  return `${line}, ${total - to} left out.${isPaged ? ` Next: ${pick}offset ${to}.` : ''}`;
}

function partOn({ path }: Cut, depth: number, isPaged: boolean): string {
  return isPaged
    ? `- A part is cut. Next: add "${positionOf(path.slice(0, depth))}" to pick, offset 0.`
    : '- More parts are cut.';
}
