import { receiveMessageOnPort } from 'node:worker_threads';
import type { QuickJSHandle } from 'quickjs-emscripten-core';
import type { Engine } from '../../sandbox/engine.js';
import { MAX_RETURNED_BYTES } from '../../sandbox/limits.js';
import { sandboxed } from '../../sandbox/task.js';
import { MAX_ARGUMENTS_LENGTH, MAX_CALLS, type ScriptLimit } from './limits.js';
import type { Answer, Ending, ScriptTask, Thrown, Turn } from './messages.js';
import { PRELUDE } from './prelude.js';
import { compileScript } from './source.js';

export default sandboxed(PRELUDE, evaluate);

async function evaluate(engine: Engine, { code, seed, at, port, posted }: ScriptTask): Promise<Ending> {
  const { context } = engine;
  const post = (turn: Turn) => port.postMessage(turn);
  let ending: Ending | undefined;
  let logs: string | undefined;

  function exceed(limit: ScriptLimit): void {
    if (ending && 'limit' in ending) return;
    ending = { limit };
    post(limit);
  }

  engine.host = {
    finish(kind, written) {
      // A `toJSON` that gives nothing leaves `stringify` with nothing to give.
      const json = written === 'undefined' ? 'null' : written;
      // No JSON is empty: there was no room to copy it out.
      if (json === '') exceed('memory');
      else if (kind === 'limit') exceed(JSON.parse(json));
      else if (kind === 'logs') logs = textOf(JSON.parse(json));
      else if (kind === 'thrown') ending ??= { ...thrownOf(json), logs };
      else ending ??= Buffer.byteLength(json) > MAX_RETURNED_BYTES ? { limit: 'size' } : { json, logs };
    },
    onFull: () => exceed('memory'),
  };

  /** Runs the script as far as it gets without another answer, so that it cannot tell which answers came together. */
  function step(name: string, ...args: QuickJSHandle[]): void {
    engine.tell(name, ...args);
    context.unwrapResult(context.runtime.executePendingJobs());
  }

  // From here on, time counts as the script's.
  post([]);
  const compiled = compileScript(context, code);
  if (!('script' in compiled)) return compiled;
  const words = [...new Int32Array(Uint8Array.from(Buffer.from(seed, 'hex')).buffer)];
  step('start', compiled.script, context.newString(JSON.stringify([at, ...words])));

  let [made, answered, length] = [0, 0, 0];
  for (let turn = 0; !ending; turn++) {
    const lines = engine.tell('takeRequests').consume((it) => context.getString(it));
    const requests = lines.split('\n').slice(0, -1);
    made += requests.length;
    length += lines.length;
    if (made > MAX_CALLS) return { limit: 'calls' };
    if (length > MAX_ARGUMENTS_LENGTH) return { limit: 'arguments' };
    if (ending || answered === made) break;
    post(requests);
    // The wake-up for a list that was taken without waiting may come late.
    while (Atomics.load(posted, 0) === turn) Atomics.wait(posted, 0, turn);
    const { message: answers } = receiveMessageOnPort(port) as { message: Answer[] };
    for (const answer of answers) {
      const json = context.newString(answer);
      if (ending) break;
      answered++;
      step('answer', json);
      json.dispose();
    }
  }
  if (!ending) step('conclude');
  return ending ?? { limit: 'stalled' };
}

/** A script can change how its report is written, as with a `toJSON` on a prototype, so nothing in one is taken on trust. */
function thrownOf(json: string): Thrown {
  const { thrown, kind, line, call } = Object(JSON.parse(json));
  return {
    thrown: textOf(thrown) ?? 'A value that cannot be shown.',
    kind: kind === 'unsendable' || kind === 'unawaited' ? kind : undefined,
    line: Number.isInteger(line) ? line : undefined,
    call: Number.isInteger(call) ? call : undefined,
  };
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
