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
/** In characters. */
const ROOM = { least: 12_000, eachMatch: 1500, most: 45_000, note: 300 };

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
  const best = matches.slice(0, limit);
  const withMore = (answer: object, count: number, isAbbreviated = false) => {
    const more = inBrief(matches.slice(count), room - JSON.stringify(answer).length);
    const hasMore = more.length > 0;
    return {
      ...answer,
      ...(hasMore && { more }),
      ...((hasMore || (isAbbreviated && !isAlone)) && { note: ASK_BY_NAME }),
    };
  };
  if (asCode) {
    // Signatures say in less room what schemas do, and what is left over is for their escapes in JSON.
    const signatures = signaturesOf(best, catalog, Math.floor(room * (isAlone ? 0.4 : 0.65)));
    return withMore({ signatures }, best.length, signatures.includes('Omitted'));
  }
  const { entries, isAbbreviated } = yield* inFull(best, catalog, room * 0.9, isAlone);
  return withMore({ tools: entries }, entries.length, isAbbreviated);
}
