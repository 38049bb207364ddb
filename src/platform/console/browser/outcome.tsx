import type { CallResult } from '../shapes.js';
import type { Loaded } from './api.js';
import { Badge, Code, Fold, number, pretty } from './parts.js';

export interface Ended extends Loaded<CallResult> {
  ms: number;
}

const reveal = (card: HTMLElement | null) => void card?.scrollIntoView({ block: 'nearest' });

export function Outcome({ data, error, ms }: Ended) {
  return (
    <div className="card" ref={reveal}>
      {error?.confirmUrl ? (
        <p className="warning" role="alert">
          This call needs your approval.{' '}
          <a href={error.confirmUrl} target="_blank" rel="noreferrer">
            Review and confirm it
          </a>
          , and then run it again.
        </p>
      ) : (
        error && (
          <p className="error" role="alert">
            <strong>
              {error.status || ''} {error.code}
            </strong>{' '}
            {error.message}
          </p>
        )
      )}
      {data && (
        <>
          <div className="beside">
            <div>
              <div className="title">
                <h2>Result</h2>
                <small role="status">
                  <Badge>ok</Badge> {number(ms)} ms
                </small>
              </div>
              <Code label="Result" text={pretty(data.result)} />
            </div>
            <div>
              <div className="title">
                <h2>Text for a model</h2>
                <small>{data.trusted ? 'trusted, so not fenced' : 'fenced as untrusted'}</small>
              </div>
              <Code label="Text for a model" text={data.text} />
            </div>
          </div>
          {data.content && (
            <Fold summary="Content blocks">
              <Code label="Content blocks" text={pretty(data.content)} />
            </Fold>
          )}
        </>
      )}
    </div>
  );
}
