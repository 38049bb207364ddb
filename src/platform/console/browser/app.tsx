import { useCallback, useEffect, useState } from 'react';
import type { Overview } from '../shapes.js';
import { ask, Reloads, useApi, usePolling } from './api.js';
import { CallsView } from './calls-view.js';
import { Diagnostics } from './diagnostics.js';
import { ExportsView } from './exports-view.js';
import { Header } from './header.js';
import { OffersView } from './offers-view.js';
import { Pending } from './parts.js';
import { usePlace } from './place.js';
import { SessionNotice, useSession } from './session.js';
import { ToolsView } from './tools-view.js';

const WATCH_MS = 1500;

export function App() {
  const [reloads, setReloads] = useState(0);
  const [returns, setReturns] = useState(0);
  const overview = useApi<Overview>('overview', reloads + returns);
  const place = usePlace();
  const { data, error } = overview;
  const isReady = useSession(
    data,
    useCallback(() => setReturns((it) => it + 1), []),
  );

  const watch = useCallback(async () => {
    if (!data?.reloadId && !error) return;
    const now = await ask<Pick<Overview, 'reloadId'>>('reload-id').catch(() => undefined);
    if (now && (error || now.reloadId !== data?.reloadId)) setReloads((it) => it + 1);
  }, [data, error]);
  usePolling(WATCH_MS, watch);
  useEffect(() => {
    if (data) document.title = `${place.name || place.view} · ${data.project}`;
  }, [data, place]);

  if (!data || !isReady)
    return (
      <main className="page">
        <Pending of={overview} />
      </main>
    );
  return (
    <Reloads value={reloads + returns}>
      <div className="masthead">
        <Header overview={data} place={place} reloads={reloads} />
        <SessionNotice name={data.person.name} />
        <Diagnostics />
      </div>
      {place.view === 'exports' ? (
        <ExportsView overview={data} place={place} />
      ) : place.view === 'calls' ? (
        <CallsView isEveryones={data.person.seesEverything} />
      ) : place.view === 'resources' || place.view === 'prompts' ? (
        <OffersView kind={place.view} place={place} />
      ) : (
        <ToolsView place={place} />
      )}
    </Reloads>
  );
}
