// Older MCP asks with requests of the server's own. The tool still runs in rounds, so a handler behaves as it does in
// the newest, and the wait for a person holds neither its timeout nor its key.
import { Failure } from '../../../base/failures.js';
import { findExcess } from '../../../base/json-text.js';
import type { Round } from '../../../runtime/asking/round.js';
import { TO_ANSWER_MS } from '../../../runtime/asking/state.js';
import type { Call, Outcome } from '../../../runtime/call.js';
import { quote } from '../../../runtime/fence.js';
import type { Runtime } from '../../../runtime/invoke.js';
import type { Peer } from '../peer.js';

/** `call` stands for all rounds: it is what the client cancels. */
export async function invokeAsking(runtime: Runtime, round: Round, call: Call, peer: Peer): Promise<Outcome> {
  if (!peer.client || call.arguments instanceof Failure || findExcess(call.arguments)) return runtime.invoke(call);
  const { client } = peer;
  const first = { ...call };
  const sent = JSON.stringify(call.arguments);
  for (;;) {
    const outcome = await runtime.invoke(call);
    if (call.isCancelled || !round.awaits(outcome)) return outcome;
    // The outcome's words list any writes that were made before the question.
    const after = (ending: string) => `${outcome.message}\n${ending}`;
    const waiting = new AbortController();
    const timer = setTimeout(() => waiting.abort(new Error('There was no answer in time.')), TO_ANSWER_MS);
    call.abort = () => waiting.abort();
    try {
      const answers = Object.entries(round.requests).map(async ([key, { method, params }]) => [
        key,
        await client.request(method, params, waiting.signal),
      ]);
      round.goOn(round.progressOf(call), Object.fromEntries(await Promise.all(answers)));
      // The credential may have been revoked, or have lost a scope, while the person thought.
      const caller = await client.identify();
      if (!caller)
        return new Failure('unauthorized', after('The credential was revoked while the tool waited for an answer.'));
      if (call.isCancelled) return outcome;
      const fresh = { record: undefined, approval: undefined, abort: undefined, caller, arguments: JSON.parse(sent) };
      Object.assign(call, first, fresh);
      round.applyKey(call);
    } catch (error) {
      const message = after(`The client did not answer.${quote(String((error as Error).message))}`);
      return new Failure('input_required', message, { verdict: 'not_done' });
    } finally {
      clearTimeout(timer);
      waiting.abort();
    }
  }
}
