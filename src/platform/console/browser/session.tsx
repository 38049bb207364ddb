import { useCallback, useEffect } from 'react';
import type { Overview } from '../shapes.js';
import { request, session, siteUrl, usePolling } from './api.js';
import { useStore } from './store.js';
import { keepFor } from './tab-storage.js';

const WATCH_MS = 2000;

/** Ties the page to the first person that it is shown to, and tells whether it has. `onReturn` is for when they sign in again. */
export function useSession(overview: Overview | undefined, onReturn: () => void): boolean {
  const { personId, hasEnded } = useStore(session);
  useEffect(() => {
    if (!overview) return;
    keepFor(overview.person.id);
    session.set({ personId: overview.person.id, formToken: overview.formToken });
  }, [overview]);

  const check = useCallback(async () => {
    const now = await request<Overview>('overview').catch(() => undefined);
    const before = session.get();
    if (!now) return;
    if (before.personId && now.person.id !== before.personId)
      return session.set({ hasEnded: true, successor: `${now.person.name} of ${now.person.org}` });
    session.set({ formToken: now.formToken, hasEnded: false, successor: undefined });
    if (before.hasEnded) onReturn();
  }, [onReturn]);
  usePolling(
    WATCH_MS,
    useCallback(() => hasEnded && check(), [hasEnded, check]),
  );
  // Signing in or out happens in another tab.
  useEffect(() => {
    addEventListener('focus', check);
    return () => removeEventListener('focus', check);
  }, [check]);
  return personId !== undefined;
}

export function SessionNotice({ name }: { name: string }) {
  const { hasEnded, successor } = useStore(session);
  if (!hasEnded) return null;
  return (
    <p className="warning banner" role="alert">
      <strong>Your session has ended.</strong> {successor && `This browser is now signed in as ${successor}. `}
      What you typed is kept here.{' '}
      <a href={siteUrl('console')} target="_blank" rel="noreferrer">
        Sign in as {name} in a new tab
      </a>
      {successor ? (
        <>
          , or{' '}
          <button type="button" className="link" onClick={() => location.reload()}>
            discard it and switch accounts
          </button>
          .
        </>
      ) : (
        ', and then come back.'
      )}
    </p>
  );
}
