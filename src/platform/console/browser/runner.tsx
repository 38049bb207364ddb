import { useRef, useState } from 'react';
import type { CallResult, ToolDetail } from '../shapes.js';
import { type ApiError, ask } from './api.js';
import { ArgumentsEditor } from './form/arguments-editor.js';
import { type Ended, Outcome } from './outcome.js';

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function Runner({ tool, formToken }: { tool: ToolDetail; formToken: string }) {
  const [isRunning, setRunning] = useState(false);
  const [ended, setEnded] = useState<Ended>();
  /** A call whose answer was lost. Running it again repeats its key, so that it cannot happen twice. */
  const unanswered = useRef<{ body: string; key: string }>(undefined);

  async function run(body: string) {
    if (isRunning) return;
    const key = unanswered.current?.body === body ? unanswered.current.key : newKey();
    const headers = {
      'content-type': 'application/json',
      'x-form-token': formToken,
      ...(tool.class !== 'read' && { 'idempotency-key': key }),
    };
    const began = performance.now();
    setRunning(true);
    setEnded(undefined);
    const outcome: Omit<Ended, 'ms'> = await ask<CallResult>(`tools/${tool.name}`, {
      method: 'POST',
      headers,
      body,
    }).then(
      (data) => ({ data }),
      (error: ApiError) => ({ error }),
    );
    unanswered.current = outcome.error?.status === 0 || outcome.error?.status === 409 ? { body, key } : undefined;
    setEnded({ ...outcome, ms: Math.round(performance.now() - began) });
    setRunning(false);
  }

  return (
    <>
      <ArgumentsEditor tool={tool} isRunning={isRunning} onRun={run} />
      {ended && <Outcome {...ended} />}
    </>
  );
}
