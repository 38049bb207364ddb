import type { CallRow } from '../shapes.js';
import { HandlerStack } from './diagnostics.js';
import { Fold, number } from './parts.js';

const TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});
const TONES = new Map([
  ['ok', 'ok'],
  ['replayed', 'ok'],
  ['unknown', 'unknown'],
  ['reauth_required', 'unknown'],
  ['connect_required', 'unknown'],
]);

/** One record of the audit, which opens with its reason. */
export function Call(call: CallRow) {
  const { tool, outcome, label, reason, approval, count, route, who, at, ms, requestId } = call;
  const summary = (
    <>
      {tool === null ? <span className="what soft">{route} request</span> : <code className="what">{tool}</code>}
      <span className="ended">
        <span className={`badge ${TONES.get(outcome) ?? 'failed'}`}>
          {label}
          {count > 1 && ` × ${number(count)}`}
        </span>
      </span>
      <span className="who">
        {approval ? `${approval.askedBy}, approved by ${approval.approvedBy}` : (who ?? 'Unknown caller')}
      </span>
      <time className="figure">{TIME.format(at)}</time>
    </>
  );
  const facts = Object.entries({
    Outcome: outcome,
    'Asked by': approval?.askedBy,
    'Approved by': approval?.approvedBy,
    Route: route,
    Credential: call.credential,
    Time: new Date(at).toISOString(),
    Took: outcome !== 'unknown' && `${number(ms)} ms`,
    Request: requestId,
    'Stands for': count > 1 && `${number(count)} like requests within a second`,
  }).filter(([, value]) => value);
  return (
    <Fold summary={summary}>
      <div className="why">
        <p>{reason}</p>
        <dl>
          {facts.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {outcome === 'internal_error' && <HandlerStack requestId={requestId} />}
      </div>
    </Fold>
  );
}
