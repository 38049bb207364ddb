import { LRUCache } from 'lru-cache';
import { Failure, INVALID_ARGUMENTS } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { Steps } from '../../base/steps.js';
import type { Tool } from '../../catalog/model.js';
import { inBrief, inFull } from '../../exports/matches.js';
import { summaryOf } from '../../exports/modes.js';
import { signaturesOf } from '../../exports/signatures/index.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../../search/limits.js';
import type { Call } from '../call.js';
import type { Found, Searcher } from '../listing.js';
import { limitOf } from '../results/index.js';

/** How many matches after the best are named in brief. */
const MORE = 10;
/** Signatures are written together, in one step that holds up other calls. */
const MAX_SIGNATURES = 10;
/** In characters. */
const ROOM = { least: 12_000, eachMatch: 1500, most: 45_000, signatures: 16_000, eachSignature: 900, note: 300 };
const MAX_KEPT_CHARACTERS = 4 * 1024 * 1024;

const BAD_LIMIT = new Failure('unprocessable', `${INVALID_ARGUMENTS}limit must be from 1 to ${MAX_LIMIT}.`);
const ASK_BY_NAME = 'To see one tool in full, search for its name with limit 1.';

type Sign = (tools: Tool[], room: number) => string;

/** Gives the function that runs `search_tools`. */
export function searchRunner(searcher: Searcher): (input: JsonObject, call: Call) => Promise<object> {
  // Signatures take milliseconds to write, and queries that differ often find the same tools.
  const kept = new LRUCache<string, string>({
    maxSize: MAX_KEPT_CHARACTERS,
    sizeCalculation: (it, key) => it.length + key.length,
  });
  const signer =
    ({ catalog, catalogId }: Found): Sign =>
    (tools, room) => {
      const key = `${catalogId} ${room} ${tools.map(({ name }) => name)}`;
      const signatures = kept.get(key) ?? signaturesOf(tools, catalog, room);
      kept.set(key, signatures);
      return signatures;
    };
  return async (input, { caller, mode, toolsets = [] }) => {
    const { query, limit = DEFAULT_LIMIT } = input as { query: string; limit?: number };
    if (limit < 1 || limit > MAX_LIMIT) throw BAD_LIMIT;
    const answer = await searcher.find(caller, { query, limit: limit + MORE, toolsets }, (found) =>
      answerOf(found, limit, mode === 'code' ? signer(found) : undefined),
    );
    if (answer instanceof Failure) throw answer;
    return answer;
  };
}

/** With `sign`, the best matches are given as signatures. */
function* answerOf({ matches, tools, catalog }: Found, limit: number, sign?: Sign): Steps<object> {
  if (matches.length === 0)
    return { tools: [], note: `No tool matches. Try other words, in English. ${summaryOf(catalog, tools)}` };
  const isAlone = limit === 1;
  const wanted = isAlone ? ROOM.most : Math.max(ROOM.least, limit * ROOM.eachMatch);
  const room = Math.min(wanted, ROOM.most, limitOf(undefined, catalog)) - ROOM.note;
  const withMore = (answer: object, count: number, size: number, isAbbreviated: boolean) => {
    const more = inBrief(matches.slice(count), room - size);
    const hasMore = more.length > 0;
    const note = hasMore || (isAbbreviated && !isAlone) ? ASK_BY_NAME : undefined;
    return { ...answer, more: hasMore ? more : undefined, note };
  };
  if (sign) {
    // Signatures say in less room what schemas do, and what is left over is for their escapes in JSON.
    const share = Math.floor(Math.min(room * 0.65, ROOM.signatures));
    // In little room, one signature that can be used is worth more than several that leave out their types.
    const affordable = Math.max(1, Math.floor(share / ROOM.eachSignature));
    let best = matches.slice(0, Math.min(limit, MAX_SIGNATURES));
    let signatures = sign(best, share);
    if (best.length > affordable && (!signatures || signatures.includes('Omitted'))) {
      best = best.slice(0, affordable);
      signatures = sign(best, share);
    }
    return withMore({ signatures }, best.length, JSON.stringify(signatures).length, signatures.includes('Omitted'));
  }
  const { entries, size, isAbbreviated } = yield* inFull(matches.slice(0, limit), catalog, room * 0.9, isAlone);
  return withMore({ tools: entries }, entries.length, size, isAbbreviated);
}
