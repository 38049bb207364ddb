import { useMemo, useRef } from 'react';
import type { ToolRow } from '../shapes.js';
import { useApi } from './api.js';
import { plainText } from './markdown.js';
import { Badge, LongList, number, Pending } from './parts.js';
import { adjust, asQuery, hrefOf, type Place } from './place.js';

/** The tools that the server finds, in its order. Until it answers, those of the last search stay. */
function useSearch(tools: ToolRow[], place: Place) {
  const words = place.search.trim();
  const { data, error } = useApi<string[]>(words && `search${asQuery(place)}&${new URLSearchParams({ q: words })}`);
  const names = useRef(data);
  if (data || !words) names.current = data;
  const byName = useMemo(() => new Map(tools.map((tool) => [tool.name, tool])), [tools]);
  return { matches: names.current?.flatMap((name) => byName.get(name) ?? []) ?? tools, error };
}

export function ToolList({ tools, place }: { tools: ToolRow[]; place: Place }) {
  const { search, toolset } = place;
  const toolsets = useMemo(() => [...new Set(tools.flatMap((tool) => tool.toolsets))].sort(), [tools]);
  const { matches, error } = useSearch(tools, place);
  const found = matches.filter((tool) => !toolset || tool.toolsets.includes(toolset));
  const groups = { Visible: found.filter((tool) => !tool.hidden), Hidden: found.filter((tool) => tool.hidden) };
  const row = (tool: ToolRow) => (
    <a href={hrefOf({ ...place, name: tool.name })} aria-current={tool.name === place.name ? 'page' : undefined}>
      <code>{tool.name}</code>
      <Badge>{tool.class}</Badge>
      <small className={tool.hidden ? 'reason' : 'summary'}>
        {tool.hidden ?? tool.title ?? plainText(tool.summary)}
      </small>
    </a>
  );
  return (
    <>
      <search>
        <input
          type="search"
          aria-label="Search tools"
          placeholder="Search tools"
          value={search}
          onChange={(event) => adjust({ search: event.target.value })}
        />
        {(toolsets.length > 0 || toolset) && (
          <select aria-label="Toolset" value={toolset} onChange={(event) => adjust({ toolset: event.target.value })}>
            <option value="">All toolsets</option>
            {toolsets.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </search>
      <div className="found">
        {error && <Pending of={{ error }} />}
        {found.length === 0 && (
          <p className="soft" role="status">
            No tool matches.
          </p>
        )}
        {Object.entries(groups).map(
          ([label, members]) =>
            members.length > 0 && (
              <section key={label}>
                <h2>
                  {label} <span>{number(members.length)}</span>
                </h2>
                <LongList key={search} label={label} items={members} row={row} />
              </section>
            ),
        )}
      </div>
    </>
  );
}
