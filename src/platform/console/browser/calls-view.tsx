import { useEffect, useState } from 'react';
import type { CallRow } from '../shapes.js';
import { useApi } from './api.js';
import { number, Pending } from './parts.js';

const REFRESH_MS = 3000;
const TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

export function CallsView({ isEveryones }: { isEveryones: boolean }) {
  const [turn, setTurn] = useState(0);
  const calls = useApi<CallRow[]>('calls', turn);
  // The wait starts at each answer, so that a slow one is not given up for the next.
  useEffect(() => {
    if (!calls.data && !calls.error) return;
    const timer = setTimeout(() => setTurn((it) => it + 1), REFRESH_MS);
    return () => clearTimeout(timer);
  }, [calls]);
  return (
    <main className="page">
      <h1>Recent calls</h1>
      <p className="soft">
        {isEveryones ? 'The newest entries in your organization’s audit' : 'Your own newest entries in the audit'} from
        the last seven days, without their arguments.
      </p>
      {!calls.data ? (
        <Pending of={calls} />
      ) : (
        <div className="card">
          {calls.data.length === 0 ? (
            <p className="soft">Nothing has been called.</p>
          ) : (
            <table className="calls">
              <thead>
                <tr>
                  <th>Tool</th>
                  <th>Outcome</th>
                  <th>Route</th>
                  <th>By</th>
                  <th>Time</th>
                  <th className="figure">Took</th>
                </tr>
              </thead>
              <tbody>
                {calls.data.map((call, index) => (
                  <Row key={index} {...call} />
                ))}
              </tbody>
            </table>
          )}
        </div>
      )}
    </main>
  );
}

function Row({ tool, outcome, count, route, who, at, ms, requestId }: CallRow) {
  const isOpen = outcome === 'unknown';
  const tone = isOpen ? 'unknown' : outcome === 'ok' || outcome === 'replayed' ? 'ok' : 'failed';
  return (
    <tr title={`Request ${requestId}`}>
      <td>
        <code>{tool ?? '—'}</code>
      </td>
      <td>
        <span className={`badge ${tone}`}>
          {isOpen ? 'running or lost' : outcome}
          {count > 1 && ` × ${number(count)}`}
        </span>
      </td>
      <td>{route}</td>
      <td>{who}</td>
      <td>{TIME.format(at)}</td>
      <td className="figure">{isOpen ? '—' : `${number(ms)} ms`}</td>
    </tr>
  );
}
