import { useEffect, useState } from 'react';
import type { CallsPage, ToolRow } from '../shapes.js';
import { useApi } from './api.js';

const TYPING_MS = 250;
const SPANS = { '1h': 'The last hour', '24h': 'The last 24 hours', '7d': 'The last 7 days', '30d': 'The last 30 days' };

/** The address of the calls with some filters changed, from their first page unless `page` is among those. */
export function hrefWith(query: URLSearchParams, change: Record<string, string>): string {
  const given = Object.entries({ ...Object.fromEntries(query), page: '', ...change }).filter(([, value]) => value);
  return `#/calls${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

/** A time as a `datetime-local` field has it. The address has it in UTC, so that a link means the same to a colleague. */
function local(time: string | null): string {
  const date = new Date(time ?? '');
  return Number.isNaN(+date) ? '' : new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function CallFilters(props: { query: URLSearchParams; page?: CallsPage; isFiltered: boolean }) {
  const { query, page, isFiltered } = props;
  const tools = useApi<ToolRow[]>('tools').data ?? [];
  const tool = query.get('tool') ?? '';
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    if (typed.trim() === tool) return setTyped(undefined);
    const timer = setTimeout(() => location.replace(hrefWith(query, { tool: typed.trim() })), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, tool, query]);

  const choice = (name: string, label: string, any: string, options: [value: string, text: string][]) => {
    const value = query.get(name) ?? '';
    return (
      <div>
        <label htmlFor={`calls-${name}`}>{label}</label>
        <select
          id={`calls-${name}`}
          value={value}
          onChange={(it) => location.assign(hrefWith(query, { [name]: it.target.value }))}
        >
          <option value="">{any}</option>
          {value && !options.some(([it]) => it === value) && <option>{value}</option>}
          {options.map(([it, text]) => (
            <option key={it} value={it}>
              {text}
            </option>
          ))}
        </select>
      </div>
    );
  };
  const outcomes = (page?.outcomes ?? []).map(({ code, label }): [string, string] => [code, label]);
  const callers = (page?.callers ?? []).map(({ id, label }): [string, string] => [id, label]);
  return (
    <search className="filters" aria-label="Filters">
      <div>
        <label htmlFor="calls-tool">Tool</label>
        <input
          id="calls-tool"
          list="calls-tools"
          placeholder="Any tool"
          autoCapitalize="none"
          spellCheck={false}
          value={typed ?? tool}
          onChange={(event) => setTyped(event.target.value)}
        />
        <datalist id="calls-tools">
          {tools.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>
      {choice('outcome', 'Outcome', 'Any outcome', [['failed', 'Any failure'], ...outcomes])}
      {callers.length > 0 && choice('who', 'Who', 'Anyone', callers)}
      {choice('since', 'Time', 'Any time', Object.entries(SPANS))}
      <Until query={query} />
      {isFiltered && <a href="#/calls">Clear filters</a>}
    </search>
  );
}

/** Its field keeps what is typed while that is not yet a time. */
function Until({ query }: { query: URLSearchParams }) {
  const [typed, setTyped] = useState<string>();
  const change = (value: string) => {
    setTyped(value);
    location.replace(hrefWith(query, { until: value && new Date(value).toISOString() }));
  };
  return (
    <div className="until">
      <label htmlFor="calls-until">Before</label>
      <input
        id="calls-until"
        type="datetime-local"
        max="9999-12-31T00:00"
        value={typed ?? local(query.get('until'))}
        onChange={(event) => change(event.target.value)}
        onBlur={() => setTyped(undefined)}
      />
    </div>
  );
}
