import type { Operation } from '../imported.js';
import { LOOKS, mayChange, plain, READS, set, VERBS_THAT_ARE_NOUNS } from './vocabulary.js';
import type { Wording } from './wording.js';

/** A POST that validates one of these may use it up, or count a failed try. */
const PROOFS = set(
  'code otp token pin password challenge factor credential login ticket coupon voucher voice phone sms',
);

/** What shows that an operation reads, if nothing objects. */
export function proofOfRead(operation: Operation, wording: Wording): string | undefined {
  const { effect, evidence } = operation;
  if (effect === 'changes') return undefined;
  if (evidence?.isHeldToReading) return 'its statement only reads';
  if (effect === 'safe' && !evidence?.isAlsoPosted) return 'its method is safe, and nothing else disagrees';
  const verb = readingVerbOf(operation, wording);
  return verb && !mayMeanChange(verb, operation, wording)
    ? `"${verb}" only reads, and nothing else disagrees`
    : undefined;
}

function readingVerbOf(
  { effect, evidence = {} }: Operation,
  { name, segments, openings }: Wording,
): string | undefined {
  // With a claim beside it, a weaker verb will do.
  const isClaimed = effect === 'safe' || evidence.hints?.readOnly === true;
  const reads = (verb = '') => READS.has(verb) || (isClaimed && LOOKS.has(verb));
  // To test what one may do is to look.
  if (name.verb === 'test' && openings.some(({ verb }) => verb === 'return')) return 'return';
  if (name.verb) return reads(name.verb) ? name.verb : undefined;

  const [first, end] = [name.words[0], segments.at(-1)?.[0]];
  const told = openings.flatMap(({ verb }) => verb ?? []);
  const isCheck = [first, end].includes('check') && !/\bcheck (in|out)\b/.test(name.words.join(' '));
  const isInfo = /^(info|details|stats)$/.test(name.words.at(-1) ?? '');
  return (
    [end, first].find(reads) ??
    // Beside a GET, a POST is there to change things, and its prose is often a copy.
    told.find(
      (it) => (reads(it) && !evidence.isBesideGet) || (isInfo && it === 'return') || (isCheck && it === 'check'),
    )
  );
}

function mayMeanChange(verb: string, { evidence }: Operation, { name, segments, openings }: Wording): boolean {
  const end = segments.at(-1) ?? [];
  if (verb === 'validate' || verb === 'check') {
    // To validate a stored thing, as `/domains/{id}/validate` does, is to mark it as valid.
    const isOfStored = /\}[/:]validate\/?$/.test(evidence?.path ?? '');
    return isOfStored || [...name.words, ...end].some((word) => PROOFS.has(plain(word)));
  }
  // As in `POST /posts/{id}/view` and `POST /messages/read`.
  const isTrailing = name.words[0] !== verb || (end.join() === verb && /^(read|view|show)$/.test(verb));
  const isConfirmed =
    openings.some(
      ({ verb: it = '' }) => (READS.has(it) || LOOKS.has(it)) && !/^(view|show)$/.test(it) && !mayChange(it),
    ) ||
    (verb === 'query' && end.join() === verb);
  return VERBS_THAT_ARE_NOUNS.has(verb) && isTrailing && !isConfirmed;
}
