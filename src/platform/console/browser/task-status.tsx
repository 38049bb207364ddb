import { useCallback, useState } from 'react';
import type { TaskView } from '../shapes.js';
import { type ApiError, ask, post, TRANSIENT_STATUSES, usePolling } from './api.js';
import { OnceButton } from './once-button.js';
import { number } from './parts.js';
import { Questions } from './questions.js';
import { failureOf, followTask, isUnderWay, runsOf, settle } from './runs.js';

const POLL_MS = 1000;

/** The tool's last call, while that is still this task. A late reply must not undo what a newer one said. */
function runOf(tool: string, id: string) {
  const { last } = runsOf(tool).get();
  return last?.task?.id === id && isUnderWay(last) ? last : undefined;
}

/** A task that has not ended: its progress, its questions, and a button to cancel it. */
export function TaskStatus({ tool, task: { id, progress, requests } }: { tool: string; task: TaskView }) {
  const [refusal, setRefusal] = useState('');
  const look = useCallback(async () => {
    try {
      const task = await ask<TaskView>(`tasks/${id}`);
      const last = runOf(tool, id);
      if (last) followTask(tool, last, task);
    } catch (error) {
      const [last, failure] = [runOf(tool, id), failureOf(error as ApiError)];
      if (last && !TRANSIENT_STATUSES.includes(failure.status)) settle(tool, { ...last, failure }, false);
    }
  }, [tool, id]);
  usePolling(POLL_MS, look);

  function act(action: string, body?: object) {
    setRefusal('');
    post(`tasks/${id}/${action}`, body).then(look, (error) => setRefusal(error.message));
  }
  const { done, total, message } = progress ?? {};
  const amount = done !== undefined && number(done) + (total ? ` of ${number(total)}` : '');
  return (
    <>
      <div className="task">
        <progress aria-label="Progress" value={total ? done : undefined} max={total} />
        <small>{[amount, message].filter(Boolean).join(' · ')}</small>
        <OnceButton type="button" className="small" onClick={() => act('cancel')}>
          Cancel the task
        </OnceButton>
      </div>
      <p className="soft">This runs as a task, and goes on if you leave the page.</p>
      {refusal && (
        <p className="error" role="alert">
          {refusal}
        </p>
      )}
      {requests && (
        <Questions
          key={Object.keys(requests).join()}
          requests={requests}
          onAnswer={(inputResponses) => act('answer', { inputResponses })}
        />
      )}
    </>
  );
}
