import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MessageChannel } from 'node:worker_threads';
import { EACH, stepsOf } from '../../base/data-path.js';
import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject } from '../../base/json.js';
import { BUILD_FOLDER } from '../../base/package-files.js';
import type { Tool } from '../../catalog/model.js';
import { keysOfPath, pathOfKeys, type Selection, selectionOf } from '../../catalog/pick.js';
import { findProjectRoot } from '../../catalog/project-root.js';
import { notSetUp, rateLimited } from '../../outbound/failures.js';
import { poolsByAuthor } from '../../workers/pool.js';
import { type Prepare, unsendableResult } from '../execution.js';
import type { SdkArgument } from './config.js';
import type { SdkOutcome, SdkTask } from './messages.js';

const poolFor = poolsByAuthor<SdkTask, SdkOutcome>('methods/sdk/worker.js', {
  // Lets `import.meta.resolve` start from the project's folder. `require.resolve` misses packages that are only ESM.
  execArgv: ['--experimental-import-meta-resolve'],
  resourceLimits: { maxOldGenerationSizeMb: 512 },
});

export const prepare: Prepare<'sdk'> = ({ packageName, imports, construct, call: method }, { service, tool }) => {
  const from = pathToFileURL((BUILD_FOLDER ?? findProjectRoot(process.cwd()) ?? process.cwd()) + sep).href;
  const isDefault = imports?.[0]?.isDefault ?? false;
  const wanted = wantedBy(tool);

  return async (input, call) => {
    const sources = { parameter: input, credential: await service.credentials(call) };
    const { port1: port, port2 } = new MessageChannel();
    port.once('message', () => {
      if (call.cancellation.aborted) return;
      call.effects?.begin();
      port.postMessage('start');
    });
    const task = {
      port: port2,
      packageName,
      from,
      isDefault,
      wanted,
      construct: construct && { path: construct.className, args: fillAll(construct.args, sources) },
      call: { path: method.methodPath, args: fillAll(method.args, sources) },
    };
    const outcome = await poolFor(service.access)
      .run(task, { signal: call.signal, lease: call.cancellation.lease, transferList: [port2] })
      .finally(() => port.close());
    if ('unusable' in outcome) {
      call.effects?.retract();
      throw notSetUp(outcome.unusable);
    }
    if ('thrown' in outcome && outcome.rateLimit) throw rateLimited(outcome.rateLimit.waitMs, outcome.thrown);
    // A package's requests are not seen, so a write that throws may have come far.
    if ('thrown' in outcome)
      throw new Failure('unprocessable', `The package ${call.effects ? 'threw an error' : 'refused the call'}.`, {
        outside: outcome.thrown,
      });
    call.effects?.complete();
    if ('unsendable' in outcome) throw unsendableResult(outcome.unsendable);
    return JSON.parse(outcome.json);
  };
};

/** What `dataPath` and `pick` can reach. A selection passes through lists, so it ends where an index may be a key. */
function wantedBy({ responseMapping, pick }: Tool): Selection | undefined {
  const keys = (stepsOf(responseMapping?.dataPath ?? '') ?? []).filter((step) => step !== EACH);
  const index = keys.findIndex((key) => /^\d+$/.test(key));
  const paths = index >= 0 ? [keys.slice(0, index)] : (pick?.map((path) => [...keys, ...keysOfPath(path)]) ?? [keys]);
  return paths[0]?.length ? selectionOf(paths.map(pathOfKeys)) : undefined;
}

type Sources = Record<'parameter' | 'credential', JsonObject>;

/** An absent argument keeps its position, unless it is at the end: some functions count what they are given. */
function fillAll(args: SdkArgument[] | undefined, sources: Sources): unknown[] {
  const values = (args ?? []).map((argument) => fill(argument, sources));
  return values.slice(0, values.findLastIndex((value) => value !== undefined) + 1);
}

function fill(argument: SdkArgument, sources: Sources): unknown {
  switch (argument.type) {
    case 'literal':
      return argument.value;
    case 'array':
      return argument.items.map((item) => fill(item, sources)).filter((item) => item !== undefined);
    case 'object':
      return Object.fromEntries(
        Object.entries(argument.properties)
          .map(([key, member]) => [key, fill(member, sources)])
          .filter(([, value]) => value !== undefined),
      );
    default:
      return getOwn(sources[argument.type], argument.key);
  }
}
