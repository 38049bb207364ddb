import { useEffect, useMemo, useRef, useState } from 'react';
import type { CallsPage } from '../shapes.js';
import { useApi } from './api.js';
import { CallFilters, hrefWith } from './call-filters.js';
import { Call } from './call-row.js';
import { count, Pending } from './parts.js';
import { usePlace } from './place.js';

const REFRESH_MS = 3000;

export function CallsView({ isEveryones }: { isEveryones: boolean }) {
  const place = usePlace();
  const query = useMemo(() => new URLSearchParams(location.hash.replace(/^[^?]*/, '')), [place]);
  const [turn, setTurn] = useState(0);
  const loaded = useApi<CallsPage>(`calls?${query}`, turn);
  // The last page stays until the next has come, so that the filters keep their choices and the focus.
  const [last, setLast] = useState<CallsPage>();
  const page = loaded.data ?? last;
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (loaded.data) setLast(loaded.data);
    // The wait starts at each answer, so that a slow one is not given up for the next.
    if (!loaded.data && !loaded.error) return;
    // New rows would move one that is being read.
    const refresh = () => {
      if (document.hidden || list.current?.querySelector('details[open]')) timer = setTimeout(refresh, REFRESH_MS);
      else setTurn((it) => it + 1);
    };
    let timer = setTimeout(refresh, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [loaded]);
  const isFiltered = [...query.keys()].some((name) => name !== 'as');
  const toTop = () => {
    list.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  return (
    <main className="page">
      <h1>Recent calls</h1>
      <p className="soft">
        {isEveryones ? 'Your organization’s audit' : 'Your own calls in the audit'}, newest first and without arguments.
        Open a row to see why it ended as it did.
      </p>
      <CallFilters query={query} page={page} isFiltered={isFiltered} />
      {!page || loaded.error ? (
        <Pending of={loaded} />
      ) : (
        <div className="card calls" ref={list} tabIndex={-1} aria-busy={!loaded.data}>
          <ul className="rows" aria-label="Calls">
            {keyed(page.calls).map(([key, call]) => (
              <li key={key}>
                <Call {...call} />
              </li>
            ))}
          </ul>
          <nav aria-label="Pages">
            <span className="soft" role="status">
              {summaryOf(page, isFiltered)}
            </span>
            {query.has('page') && (
              <a href={hrefWith(query, {})} onClick={toTop}>
                Newest
              </a>
            )}
            {page.older && (
              <a href={hrefWith(query, { page: page.older })} onClick={toTop}>
                Older
              </a>
            )}
          </nav>
        </div>
      )}
    </main>
  );
}

function summaryOf({ calls, older }: CallsPage, isFiltered: boolean): string {
  if (calls.length === 0) return isFiltered ? 'No calls match these filters.' : 'Nothing has been called.';
  return `${count(calls.length, 'call')}, and ${older ? 'there are older ones' : 'none older'}.`;
}

/** A row keeps its key as newer ones come. The calls of a batch or a script share a request. */
function keyed(calls: CallsPage['calls']) {
  const seen = new Map<string, number>();
  return calls.map((call) => {
    const key = `${call.requestId} ${call.at} ${call.tool}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return [`${key} ${seen.get(key)}`, call] as const;
  });
}
