import { useState } from 'react';
import type { ExportItem, ExportReport, Overview } from '../shapes.js';
import { apiUrl, useApi } from './api.js';
import { Code, count, Fold, LongList, number, Pending, pretty } from './parts.js';
import { adjust, asQuery, hrefOf, type Place } from './place.js';
import { TokenChart } from './token-chart.js';

export function ExportsView({ overview, place }: { overview: Overview; place: Place }) {
  const name = place.name || 'openai';
  const mode = place.mode || overview.mode;
  const report = useApi<ExportReport>(`exports/${name}${asQuery(place)}`);
  return (
    <main className="page">
      <h1>Exports</h1>
      <p className="soft">
        The tools that a model is offered, in each provider’s format, and what they cost in every request. A notice
        names a rule that the format cannot carry, and that toolc enforces when the call arrives.
      </p>
      <nav className="chips" aria-label="Exports">
        {overview.exports.map((it) => (
          <a key={it} href={hrefOf({ ...place, name: it })} aria-current={it === name ? 'page' : undefined}>
            {it}
          </a>
        ))}
      </nav>
      <nav className="chips" aria-label="Modes">
        {overview.modes.map((it) => (
          <a key={it} href={hrefOf({ ...place, mode: it })} aria-current={it === mode ? 'true' : undefined}>
            mode: {it}
          </a>
        ))}
      </nav>
      {report.data ? (
        <Report report={report.data} place={{ ...place, name }} />
      ) : (
        <Pending of={report}>Counting tokens…</Pending>
      )}
    </main>
  );
}

function Report({ report, place }: { report: ExportReport; place: Place }) {
  const { tools, toolsets, tokens, tokenizer, mostTools = tools.length } = report;
  const [onlyNoticed, setOnlyNoticed] = useState(false);
  const wanted = place.search.trim().toLowerCase();
  const found = tools.filter((it) => it.name.toLowerCase().includes(wanted) && (it.notices > 0 || !onlyNoticed));
  const row = (tool: ExportReport['tools'][number]) => (
    <Fold
      summary={
        <span className="cost">
          <code>{tool.name}</code>
          {tool.notices > 0 && <span className="badge confirm">{count(tool.notices, 'notice')}</span>}
          <small>{count(tool.tokens, 'token')}</small>
        </span>
      }
    >
      <Item path={`exports/${place.name}/${tool.name}${asQuery(place)}`} name={tool.name} />
    </Fold>
  );
  return (
    <>
      <dl className="totals">
        <div className="card">
          <dt>Tools</dt>
          <dd>{number(tools.length)}</dd>
        </div>
        <div className="card">
          <dt>
            Tokens <small>{tokenizer}</small>
          </dt>
          <dd>{number(tokens)}</dd>
        </div>
        <div className="card">
          <dt>Notices</dt>
          <dd>{number(tools.reduce((sum, it) => sum + it.notices, 0))}</dd>
        </div>
      </dl>
      {tools.length > mostTools && (
        <p className="warning">
          This provider takes at most {count(mostTools, 'tool')} in a request. Choose the mode search or code, or narrow
          the list by toolset or by scopes.
        </p>
      )}
      {toolsets.length > 0 && (
        <section className="card">
          <h2>Tokens by toolset</h2>
          <TokenChart toolsets={toolsets} />
        </section>
      )}
      <section className="card">
        <div className="title">
          <h2>Tools, the most costly first</h2>
          <a href={apiUrl(`files/${place.name}${asQuery(place)}`)} download={`${place.name}.json`}>
            Download {place.name}.json
          </a>
        </div>
        <search>
          <input
            type="search"
            aria-label="Search by name"
            placeholder="Search by name"
            value={place.search}
            onChange={(event) => adjust({ search: event.target.value })}
          />
          <label>
            <input type="checkbox" checked={onlyNoticed} onChange={(event) => setOnlyNoticed(event.target.checked)} />{' '}
            With notices
          </label>
        </search>
        {found.length === 0 && <p className="soft">No tool matches.</p>}
        <LongList label="Exported tools" items={found} row={row} />
      </section>
    </>
  );
}

function Item({ path, name }: { path: string; name: string }) {
  const loaded = useApi<ExportItem>(path);
  if (!loaded.data) return <Pending of={loaded} />;
  const { item, notices } = loaded.data;
  return (
    <>
      {notices.length > 0 && (
        <ul className="warning" aria-label="Notices">
          {[...new Set(notices)].map((notice) => (
            <li key={notice}>{notice}</li>
          ))}
        </ul>
      )}
      <Code label={`${name} as exported`} text={pretty(item)} />
    </>
  );
}
