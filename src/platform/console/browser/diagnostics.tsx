import { useCallback, useState } from 'react';
import type { Problems } from '../shapes.js';
import { ask, useApi, usePolling } from './api.js';
import { Code, count } from './parts.js';

const WATCH_MS = 1500;

/** Under `toolc dev`, what keeps the project on disk from being served, until it is mended. */
export function Diagnostics() {
  const first = useApi<Problems>('problems').data;
  const [latest, setLatest] = useState<Problems>();
  const problems = latest ?? first;
  const isWatched = problems?.isDev;
  const watch = useCallback(() => void (isWatched && ask<Problems>('problems').then(setLatest, () => {})), [isWatched]);
  usePolling(WATCH_MS, watch);
  if (!problems?.total) return null;
  const { shown, total } = problems;
  return (
    <section className="problems" aria-label="Errors in the project">
      <p role="alert">
        <strong>The project has {count(total, 'error')}.</strong> The last good state is still served.
        {shown.length < total && ' The terminal has the whole list.'}
      </p>
      {shown.length > 0 && <Code label="Diagnostics" text={shown.join('\n\n')} />}
    </section>
  );
}

/** Under `toolc dev`, what a request's handler threw, if it threw. */
export function HandlerStack({ requestId }: { requestId: string }) {
  const stack = useApi<{ stack?: string }>(requestId && `stacks/${encodeURIComponent(requestId)}`).data?.stack;
  if (!stack) return null;
  return (
    <div className="stack">
      <small>What was thrown. Only toolc dev shows this, and never to a model.</small>
      <Code label="Stack" text={stack} />
    </div>
  );
}
