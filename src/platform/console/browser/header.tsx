import type { Overview } from '../shapes.js';
import { siteUrl } from './api.js';
import { adjust, hrefOf, type Place } from './place.js';
import { forget } from './tab-storage.js';

const VIEWS = { tools: 'Tools', resources: 'Resources', prompts: 'Prompts', exports: 'Exports', calls: 'Recent calls' };

function signOut(): void {
  forget();
  document.querySelector<HTMLFormElement>('#sign-out form')?.submit();
}

export function Header({ overview, place, reloads }: { overview: Overview; place: Place; reloads: number }) {
  const { project, person, viewers, offers } = overview;
  const views = ['tools', ...offers, 'exports', 'calls'] as const;
  const isKnown = viewers.some(({ choices }) => choices.some(({ id }) => id === place.as));
  return (
    <header className="top">
      <strong>{project}</strong>
      <nav aria-label="Views">
        {views.map((view) => (
          <a key={view} href={hrefOf({ view, as: place.as })} aria-current={view === place.view ? 'page' : undefined}>
            {VIEWS[view]}
          </a>
        ))}
      </nav>
      <span className="reloaded" role="status">
        {reloads > 0 && (
          <span key={reloads} className="badge ok">
            Reloaded
          </span>
        )}
      </span>
      {place.view !== 'calls' && (
        <div className="viewer">
          <label htmlFor="viewer">View as</label>
          <select id="viewer" value={place.as} onChange={(event) => adjust({ as: event.target.value })}>
            {!isKnown && <option>{place.as}</option>}
            {viewers.map(({ group, choices }) => (
              <optgroup key={group} label={group}>
                {choices.map(({ id, label }) => (
                  <option key={id} value={id}>
                    {label}
                  </option>
                ))}
              </optgroup>
            ))}
          </select>
        </div>
      )}
      <div className="person">
        <a href={siteUrl('account')} title="Your account">
          {person.name} · {person.org}
        </a>
        {person.canSignOut && (
          <button type="button" className="link" onClick={signOut}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}
