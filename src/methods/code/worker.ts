import type { Engine } from '../../sandbox/engine.js';
import { MAX_RETURNED_BYTES } from '../../sandbox/limits.js';
import { sandboxed } from '../../sandbox/task.js';
import type { CodeOutcome, CodeTask } from './messages.js';
import { PRELUDE } from './prelude.js';
import { Requests } from './requests.js';

export default sandboxed(PRELUDE, evaluate);

async function evaluate(engine: Engine, { source, given, port }: CodeTask): Promise<CodeOutcome> {
  const { context } = engine;
  const requests = new Requests(port);
  let outcome: CodeOutcome | undefined;
  engine.host = {
    send: (id, request) => requests.add({ id, request }) ?? '',
    finish(kind, json) {
      // No JSON is empty: there was no room to copy it out.
      if (json === '') outcome = { limit: 'memory' };
      else if (kind === 'thrown') outcome = { thrown: JSON.parse(json) };
      else if (kind === 'unsendable') outcome = { unsendable: JSON.parse(json) };
      else
        outcome =
          Buffer.byteLength(json) > MAX_RETURNED_BYTES
            ? { limit: 'size' }
            : { json, hasLeftChange: requests.hasUnansweredChange };
    },
  };

  const code = engine.compile(`(async function (parameters, credentials, fetch) {${source}\n})`, 'code.js');
  engine.tell('start', code, context.newString(given));
  for (;;) {
    context.unwrapResult(context.runtime.executePendingJobs());
    if (outcome) return outcome;
    const answer = await requests.next();
    if (!answer) return { limit: 'stalled' };
    const json = context.newString(JSON.stringify(answer));
    if (engine.isFull) return { limit: 'memory' };
    engine.tell('answer', json);
    json.dispose();
  }
}
