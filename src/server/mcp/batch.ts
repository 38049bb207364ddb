import type { Eventually } from '../../base/eventually.js';
import type { Failure } from '../../base/failures.js';
import { valueAt } from '../../base/json.js';
import type { Lease } from '../../limits/lease.js';
import { MAX_BATCH_ANSWER_BYTES, SMALL_BYTES } from '../../limits/limits.js';
import { settled } from '../../limits/time-slices.js';
import { resultOmitted } from '../../runtime/scheduling.js';
import { errorReply, INVALID_REQUEST, isRequestId, type Reply, wholeText, withCode } from './json-rpc.js';

const FULL = `a batch's answers are limited to ${MAX_BATCH_ANSWER_BYTES / 2 ** 20} MB`;
const ADVICE = 'Send it alone, or in a smaller batch.';

/** Answers a batch's messages side by side. Each starts in its caller's turn, and none once the answers are at their limit. */
export async function answerBatch(
  messages: unknown[],
  lease: Lease | undefined,
  answer: (message: unknown, place: number) => Eventually<Reply | undefined>,
): Promise<Reply | undefined> {
  let size = 0;
  let isFull = false;
  function keep(message: unknown, reply: Reply | undefined): string | undefined {
    if (!reply) return undefined;
    const text = wholeText(reply);
    const bytes = Buffer.byteLength(text);
    // What could be had alone can be had as a batch's first large answer.
    if (bytes >= SMALL_BYTES && size >= SMALL_BYTES * messages.length && size + bytes > MAX_BATCH_ANSWER_BYTES) {
      isFull = true;
      if (lease) lease.whenFull = resultOmitted({ class: 'read' }, FULL, ADVICE);
      if (reply.without) return reply.without(FULL, ADVICE);
      // A failure may hold a write's verdict. Anything else was only read.
      if (!reply.failure)
        return refusal(message, `The ${reply.rest ? 'list' : 'answer'} is left out: ${FULL}. ${ADVICE}`);
    }
    size += bytes;
    lease?.holdAnswer(size);
    return text;
  }

  const overShare = lease?.open(messages.length - 1);
  const pending: Eventually<string | undefined>[] = [];
  for (const [place, message] of messages.entries()) {
    const barred: Failure | undefined = overShare ?? (await lease?.turn());
    const isRequest = valueAt(message, ['method']) !== undefined && isRequestId(valueAt(message, ['id']));
    if (isRequest && barred) pending.push(refusal(message, withCode(barred)));
    else if (isRequest && isFull) pending.push(refusal(message, `Nothing ran: ${FULL}. ${ADVICE}`));
    else {
      const text = Promise.resolve(answer(message, place)).then((reply) => keep(message, reply));
      // `Promise.all` hears of it only once all have started.
      text.catch(() => {});
      pending.push(text);
      await settled();
    }
  }
  const texts = (await Promise.all(pending)).filter((text) => text !== undefined);
  return texts.length === 0 ? undefined : { status: 200, text: `[${texts.join()}]` };
}

function refusal(message: unknown, reason: string): string {
  return errorReply(200, valueAt(message, ['id']) as string | number, INVALID_REQUEST, reason).text;
}
