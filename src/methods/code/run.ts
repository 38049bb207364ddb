import { MessageChannel } from 'node:worker_threads';
import { Failure } from '../../base/failures.js';
import { Cancellation, callEnded } from '../../limits/cancellation.js';
import { keysWithin } from '../../outbound/idempotency-key.js';
import { LIMITS, WORKER_OPTIONS } from '../../sandbox/limits.js';
import { poolsByAuthor } from '../../workers/pool.js';
import { type Prepare, unsendableResult } from '../execution.js';
import { fetchFor } from './fetch.js';
import { FetchLog } from './fetch-log.js';
import type { CodeOutcome, CodeTask, FetchAnswer, FetchOrder } from './messages.js';

const CALL_ENDED = callEnded();

const poolFor = poolsByAuthor<CodeTask, CodeOutcome>('methods/code/worker.js', WORKER_OPTIONS);

export const prepare: Prepare<'code'> =
  (source, { service }) =>
  async (input, call) => {
    const given = JSON.stringify([input, await service.credentials(call)]);
    const { port1: port, port2 } = new MessageChannel();
    const {
      effects,
      actor,
      cancellation: { lease },
    } = call;
    const fetchLog = new FetchLog();
    const shared = {
      signal: new Cancellation(lease),
      effects,
      actor,
      keyFor: keysWithin(call.idempotencyKey),
      fetchLog,
    };

    port.on('message', async ({ id, request }: FetchOrder) => {
      const answer = await fetchFor(service, request, shared).then(
        (reply): FetchAnswer => ({ id, reply }),
        (error): FetchAnswer => {
          if (!(error instanceof Failure)) return { id, error: 'fetch: the request cannot be made.' };
          fetchLog.rejected(error);
          return { id, error: error.message };
        },
      );
      port.postMessage(answer);
    });

    try {
      const outcome = await poolFor(service.access).run((growth) => ({ source, given, port: port2, growth }), {
        signal: call.signal,
        lease,
        transferList: [port2],
      });
      if ('thrown' in outcome) throw fetchLog.failureOf(outcome.thrown, effects?.verdict === 'unknown');
      if ('unsendable' in outcome) {
        effects?.complete();
        throw unsendableResult(outcome.unsendable);
      }
      if ('limit' in outcome) {
        if (outcome.limit === 'size') effects?.complete();
        throw new Failure('unprocessable', LIMITS[outcome.limit]);
      }
      if (effects && outcome.hasLeftChange)
        throw new Failure('upstream_error', 'The code returned without awaiting a request that changes something.');
      effects?.complete();
      return JSON.parse(outcome.json);
    } finally {
      port.close();
      shared.signal.abort(CALL_ENDED);
    }
  };
