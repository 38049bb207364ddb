// How a call has ended, or how it stands, as the page is told.
import { Failure } from '../../base/failures.js';
import { textForModel } from '../../runtime/results/index.js';
import type { Success } from '../../runtime/served-tool.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import type { CallResult, Failed } from './shapes.js';

const MAX_PROBLEMS = 100;

/** A `CallResult` as JSON. */
export function resultOf(success: Success, requestId: string, isReplay?: boolean): string {
  const { tool, json, blocks } = success;
  const shown: Omit<CallResult, 'result'> = {
    text: textForModel(success),
    trusted: !!tool.trusted,
    content: blocks,
    requestId,
    isReplay,
    // Another tool's result could name any address.
    reviewUrl: tool.proposes && JSON.parse(json).review_url,
  };
  return `{"result":${json},${JSON.stringify(shown).slice(1)}`;
}

/** It tells the page which field is wrong, and whether a write may be made again. */
export function failedOf({ code, message, details }: Failure, requestId: string): Failed {
  const { confirmUrl, connectUrl, verdict, problems } = details;
  return {
    code,
    message,
    request_id: requestId,
    confirm_url: confirmUrl,
    connect_url: connectUrl,
    verdict,
    problems: problems?.slice(0, MAX_PROBLEMS),
  };
}

/** A `TaskView` as JSON. */
export function taskOf(task: TaskState, requestId: string, isReplay?: boolean): string {
  const { id, status, progress, requests, outcome } = task;
  const failure = outcome instanceof Failure ? { ...failedOf(outcome, requestId), status: outcome.status } : undefined;
  const ms = (outcome ? task.updatedAt : Date.now()) - task.createdAt;
  const view = JSON.stringify({ id, requestId, status, progress, requests, failure, ms: Math.max(0, ms) });
  if (!outcome || outcome instanceof Failure) return view;
  return `{"result":${resultOf(outcome, requestId, isReplay)},${view.slice(1)}`;
}
