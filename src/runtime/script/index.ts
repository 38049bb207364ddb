// `run_code`. It is a write like any other, so its key, its record and the replay of its outcome are not made here.
import { randomBytes } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { Store } from '../../store/store.js';
import type { Call } from '../call.js';
import { resource, withContent } from '../content.js';
import { CallContext } from '../context.js';
import { failureFromError } from '../internal-errors.js';
import type { Observer } from '../observe/observer.js';
import { leaseOf } from '../scheduling.js';
import { parseFromScript, type Tools } from './inner-calls.js';
import { type Journal, JournalSlot } from './journal.js';
import { awaitingPerson, failureOf, withWrites } from './report.js';
import { Run } from './run.js';

export interface ScriptParts extends Tools {
  store: Store;
  observer: Observer;
}

const JOURNAL_NOT_STORED = new Failure(
  'unprocessable',
  'One of its calls waits for a person, but what the script had done so far could not be kept, so it cannot go on. Send a new script for what is left.',
);
const ACCESS_LOST = new Failure(
  'unprocessable',
  'The script cannot go on: it had called a tool that this credential can no longer call.',
);

/** Gives the script's result, or throws a `Failure` that lists its writes. */
export function scriptRunner(
  parts: ScriptParts,
): (input: JsonObject, call: Call, context: CallContext) => Promise<unknown> {
  return async (input, call, context) => {
    const code = input.code as string;
    const { caller, surface, requestId } = call;
    const slot = new JournalSlot(parts.store, caller, code, CallContext.keyOf(context));
    const earlier = await slot.take(context.deadline - Date.now()).catch((error) => {
      throw failureFromError(error, requestId, context.log);
    });
    const unkept = (error: unknown) => void context.log.error("A script's journal could not be stored", { error });
    context.effects?.begin();

    const run = new Run(earlier ?? newJournal(), parts, call, context);
    const found = await Promise.all(run.journal.tools.map((name) => parts.find(caller, name, surface)));
    let ending = found.some((it) => it instanceof Failure) ? ACCESS_LOST : await run.finish(code);

    if (ending === run.unconfirmed[0]) {
      const quota = parts.observer.quotas.of(caller.org);
      if (run.isJournalled && (await slot.put(run.journal, quota).catch(unkept)))
        throw awaitingPerson(run.unconfirmed, run.writes);
      // With no write behind it, the script may as well start again.
      if (run.writes.length > 0) ending = JOURNAL_NOT_STORED;
    }
    if (earlier) await slot.delete().catch(unkept);
    if (ending === run.unconfirmed[0]) throw awaitingPerson(run.unconfirmed, []);
    if (ending instanceof Failure) throw withWrites(ending, run.writes);
    if (!('json' in ending)) throw withWrites(failureOf(ending, code, run.failures), run.writes);
    const result = await parseFromScript(ending.json, leaseOf(call));
    return ending.logs ? withContent(result, resource('toolc:console', ending.logs)) : result;
  };
}

function newJournal(): Journal {
  return { seed: randomBytes(16).toString('hex'), at: Date.now(), entries: [], writes: [], tools: [] };
}
