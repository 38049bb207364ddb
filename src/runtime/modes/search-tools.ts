import { Failure, INVALID_ARGUMENTS } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { Steps } from '../../base/steps.js';
import { inBrief, inFull } from '../../exports/matches.js';
import { summaryOf } from '../../exports/modes.js';
import { signaturesOf } from '../../exports/signatures/index.js';
import { DEFAULT_LIMIT, MOST_LIMIT } from '../../search/limits.js';
import type { Call } from '../call.js';
import type { Found, Searcher } from '../listing.js';
import { limitOf } from '../results/index.js';

/** How many matches after the best are named in brief. */
const MORE = 10;
/** Signatures are written together, in one step that holds up other calls. */
const MOST_SIGNATURES = 10;
/** In characters. */
const ROOM = { least: 12_000, eachMatch: 1500, most: 45_000, signatures: 16_000, note: 300 };

const BAD_LIMIT = new Failure('unprocessable', `${INVALID_ARGUMENTS}limit must be from 1 to ${MOST_LIMIT}.`);
const ASK_BY_NAME = 'To see one tool in full, search for its name with limit 1.';

export async function searchTools(input: JsonObject, call: Call, searcher: Searcher): Promise<object> {
  const { query, limit = DEFAULT_LIMIT } = input as { query: string; limit?: number };
  if (limit < 1 || limit > MOST_LIMIT) throw BAD_LIMIT;
  const search = { query, limit: limit + MORE, toolsets: call.toolsets ?? [] };
  const answer = await searcher.find(call.caller, search, (found) => answerOf(found, limit, call.mode === 'code'));
  if (answer instanceof Failure) throw answer;
  return answer;
}

function* answerOf({ matches, tools, catalog }: Found, limit: number, asCode: boolean): Steps<object> {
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
  if (asCode) {
    const best = matches.slice(0, Math.min(limit, MOST_SIGNATURES));
    // Signatures say in less room what schemas do, and what is left over is for their escapes in JSON.
    const signatures = signaturesOf(best, catalog, Math.floor(Math.min(room * 0.65, ROOM.signatures)));
    return withMore({ signatures }, best.length, JSON.stringify(signatures).length, signatures.includes('Omitted'));
  }
  const { entries, size, isAbbreviated } = yield* inFull(matches.slice(0, limit), catalog, room * 0.9, isAlone);
  return withMore({ tools: entries }, entries.length, size, isAbbreviated);
}
