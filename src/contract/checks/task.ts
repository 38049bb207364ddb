import { randomUUID } from 'node:crypto';
import { valueAt } from '../../base/json.js';
import type { Probe } from './probe.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';

/** A call becomes a task, which only its own caller finds, and which stays as it ended. */
export async function task(probe: Probe): Promise<void> {
  const { session } = probe;
  const credential = await probe.permitted();
  const [input] = probe.unconfirmed(probe.validInputs());
  const answer = await probe.call(credential, input);
  if (answer.code === 'not_implemented') throw new CheckSkipped(answer.message);
  if (!answer.task) throw new CheckFailed(`The call must become a task, and gave ${summary(answer)}`, answer);
  const { path, ended } = answer.task;

  const cancelled = await session.send({ path: `${path}/cancel`, secret: credential.secret, body: {} });
  if (valueAt(cancelled.body, ['task', 'status']) !== valueAt(ended.body, ['task', 'status']))
    throw new CheckFailed(`Cancelling a task that has ended must change nothing: ${summary(cancelled)}`, cancelled);

  // It has the same scopes. A deployed server has only the one key.
  const other = await probe.permitted('hostile');
  const paths = [`/v1/tasks/${randomUUID()}`, ...(other.secret === credential.secret ? [] : [path])];
  for (const it of paths) {
    const refused = await session.send({ path: it, secret: other.secret });
    if (refused.code !== 'not_found')
      throw new CheckFailed(`A task that is not the caller's must not be found: ${summary(refused)}`, refused);
  }
}
