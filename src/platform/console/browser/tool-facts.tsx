import type { ToolDetail } from '../shapes.js';
import { count } from './parts.js';
import { hrefOf, type Place } from './place.js';

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 };

const ACCOUNTS = {
  person: "the person's own connection to",
  organization: "the organization's connection to",
  caller: "the caller's own credential for",
};

function durationOf(length: number): string {
  const [unit, ms] = Object.entries(UNITS).find(([, it]) => length % it === 0) as [string, number];
  return count(length / ms, unit);
}

function rateOf({ calls, windowMs }: NonNullable<ToolDetail['rate']>): string {
  return `${count(calls, 'call')} every ${durationOf(windowMs).replace(/^1 /, '')}, for each credential`;
}

function Scopes({ rule }: { rule: ToolDetail['scopes'] }) {
  const scopes = Array.isArray(rule) ? rule.join(' and ') : rule.anyOf.join(' or ');
  return scopes ? <code>{scopes}</code> : 'none';
}

export function ToolFacts({ tool, place }: { tool: ToolDetail; place: Place }) {
  const { confirm, propose, proposes, rate, summary, callsAs } = tool;
  const link = (name: string) => (
    <a href={hrefOf({ ...place, name })}>
      <code>{name}</code>
    </a>
  );
  const facts = {
    Name: <code>{tool.name}</code>,
    Scopes: <Scopes rule={tool.scopes} />,
    Toolsets: tool.toolsets.join(', '),
    Method: tool.method && <code>{tool.method}</code>,
    API: tool.api && <code>{tool.api}</code>,
    'Tool on that server': tool.upstreamTool && <code>{tool.upstreamTool}</code>,
    Account: callsAs && `needs ${ACCOUNTS[callsAs.holder]} ${callsAs.api}`,
    Database: tool.database && <code>{tool.database}</code>,
    Resource: tool.resource && (
      <a href={hrefOf({ view: 'resources', name: tool.name, as: place.as })}>
        <code>{tool.resource}</code>
      </a>
    ),
    Task: tool.taskTimeoutMs && `for up to ${durationOf(tool.taskTimeoutMs)}`,
    Rate: rate && rateOf(rate),
    Confirmation: confirm && (confirm === true ? 'for every call' : 'for some arguments, as shown below'),
    Summary: summary && <code>{summary}</code>,
    'Proposed with': propose && link(propose.tool),
    'Scopes to propose': propose && <Scopes rule={propose.scopes} />,
    'The proposer is told':
      propose && (propose.returns?.length ? <code>{propose.returns.join(', ')}</code> : 'the status'),
    Proposes: proposes && link(proposes),
  };
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([term, fact]) =>
          fact && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
