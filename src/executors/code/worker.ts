import type { QuickJSHandle } from 'quickjs-emscripten';
import { parseKeepingDigits } from '../../catalog/json-text.js';
import { LARGEST_REPLY } from '../execution.js';
import { type Engine, newEngine } from './engine.js';
import type { CodeOutcome, CodeTask } from './messages.js';
import { PRELUDE } from './prelude.js';
import { Requests } from './requests.js';

export default async function runCode(task: CodeTask): Promise<CodeOutcome> {
  const engine = await newEngine();
  // A built-in that recurses, such as JSON.parse, can overflow the host's stack, and then the host throws.
  const outcome = await evaluate(engine, task).catch((error): CodeOutcome => ({ thrown: String(error) }));
  if ('json' in outcome) return outcome;
  const thrown = 'thrown' in outcome ? outcome.thrown : '';
  if (engine.isFull() || /InternalError: (out of memory|string too long)/.test(thrown)) return { limit: 'memory' };
  return /Error: (stack overflow|Maximum call stack size)/.test(thrown) ? { limit: 'stack' } : outcome;
}

async function evaluate({ context, isFull }: Engine, { source, given, port }: CodeTask): Promise<CodeOutcome> {
  const requests = new Requests(port);
  let outcome: CodeOutcome | undefined;

  const call = (target: QuickJSHandle, ...args: QuickJSHandle[]) =>
    context.unwrapResult(context.callFunction(target, context.undefined, args));
  const compile = (text: string, name: string) =>
    context.unwrapResult(context.evalCode(text, name, { type: 'global' }));

  const send = context.newFunction('send', (id, request) =>
    context.newString(requests.add({ id: context.getNumber(id), request: context.getString(request) }) ?? ''),
  );
  const keepDigits = context.newFunction('keepDigits', (quoted) =>
    context.newString(JSON.stringify(parseKeepingDigits(JSON.parse(context.getString(quoted))))),
  );
  const finish = context.newFunction('finish', (kind, handle) => {
    const json = context.getString(handle);
    // No JSON is empty: there was no room to copy it out.
    if (json === '') outcome = { limit: 'memory' };
    else if (context.getString(kind) === 'thrown') outcome = { thrown: JSON.parse(json) };
    else outcome = Buffer.byteLength(json) > LARGEST_REPLY ? { limit: 'size' } : { json };
  });

  const guest = call(compile(PRELUDE, 'prelude.js'), send, keepDigits, finish);
  const code = compile(`(async function (parameters, credentials, fetch) {${source}\n})`, 'code.js');
  call(context.getProp(guest, 'start'), code, context.newString(given));
  for (;;) {
    context.unwrapResult(context.runtime.executePendingJobs());
    if (outcome) return outcome;
    const answer = await requests.next();
    if (!answer) return { limit: 'stalled' };
    const json = context.newString(JSON.stringify(answer));
    if (isFull()) return { limit: 'memory' };
    call(context.getProp(guest, 'answer'), json);
    json.dispose();
  }
}
