import { useMemo } from 'react';
import type { ToolRow } from '../shapes.js';
import { Badge, LongList, number } from './parts.js';
import { adjust, hrefOf, type Place } from './place.js';

/** The tools that have every word, and first those that have them all in their name. */
function find(tools: ToolRow[], search: string, toolset: string): ToolRow[] {
  const words = search.toLowerCase().split(/\s+/);
  const hasAll = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  return tools
    .filter((tool) => !toolset || tool.toolsets.includes(toolset))
    .filter((tool) => hasAll([tool.name, tool.title, tool.summary, tool.class, ...tool.toolsets].join(' ')))
    .sort((a, b) => Number(hasAll(b.name)) - Number(hasAll(a.name)));
}

export function ToolList({ tools, place }: { tools: ToolRow[]; place: Place }) {
  const { search, toolset } = place;
  const toolsets = useMemo(() => [...new Set(tools.flatMap((tool) => tool.toolsets))].sort(), [tools]);
  const found = useMemo(() => find(tools, search, toolset), [tools, search, toolset]);
  const groups = { Visible: found.filter((tool) => !tool.hidden), Hidden: found.filter((tool) => tool.hidden) };
  const row = (tool: ToolRow) => (
    <a href={hrefOf({ ...place, name: tool.name })} aria-current={tool.name === place.name ? 'page' : undefined}>
      <code>{tool.name}</code>
      <Badge>{tool.class}</Badge>
      <small className={tool.hidden ? 'reason' : 'summary'}>{tool.hidden ?? tool.title ?? tool.summary}</small>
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
