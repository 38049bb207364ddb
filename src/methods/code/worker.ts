import { chargeGrowthTo, collectGarbageSoon } from '../../limits/sandboxes.js';
import { MAX_REPLY_BYTES } from '../../outbound/failures.js';
import { Engine } from './engine.js';
import type { CodeOutcome, CodeTask } from './messages.js';
import { Requests } from './requests.js';

/** Kept only from a call that ended with a result. A failure may have left the instance in the middle of a function. */
let spare: Engine | undefined;

export default async function runCode(task: CodeTask): Promise<CodeOutcome> {
  chargeGrowthTo(task.growth);
  const engine = spare ?? (await Engine.create());
  spare = undefined;
  // A built-in that recurses, such as JSON.parse, can overflow the host's stack, and then the host throws.
  const outcome = await evaluate(engine, task).catch((error): CodeOutcome => ({ thrown: String(error) }));
  if ('json' in outcome && engine.reset()) spare = engine;
  else collectGarbageSoon();
  if ('json' in outcome) return outcome;
  const thrown = 'thrown' in outcome ? outcome.thrown : '';
  if (engine.isFull || /InternalError: (out of memory|string too long)/.test(thrown)) return { limit: 'memory' };
  return /Error: (stack overflow|Maximum call stack size)/.test(thrown) ? { limit: 'stack' } : outcome;
}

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
          Buffer.byteLength(json) > MAX_REPLY_BYTES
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
