import type { ToolRow } from '../shapes.js';
import { useApi } from './api.js';
import { count, Pending } from './parts.js';
import { asQuery, type Place } from './place.js';
import { ToolList } from './tool-list.js';
import { ToolPage } from './tool-page.js';

export function ToolsView({ place }: { place: Place }) {
  const tools = useApi<ToolRow[]>(`tools${asQuery(place)}`);
  const hidden = place.as === 'me' ? undefined : tools.data?.find(({ name }) => name === place.name)?.hidden;
  return (
    <main className={place.name ? 'tools opened' : 'tools'}>
      <aside aria-label="Tools">
        {tools.data ? <ToolList tools={tools.data} place={place} /> : <Pending of={tools} />}
      </aside>
      <article key={place.name}>
        {place.name ? (
          <ToolPage place={place} hidden={hidden} />
        ) : (
          tools.data && (
            <div className="empty">
              <h1>{count(tools.data.length, 'tool')}</h1>
              <p className="soft">
                Choose one to read its schema and run it. “View as” shows which of them another caller is offered, and
                why the rest are hidden.
              </p>
            </div>
          )
        )}
      </article>
    </main>
  );
}
