import { useEffect, useRef } from 'react';
import type { CallResult, ToolDetail } from '../shapes.js';
import { curlOf } from './curl.js';
import { HandlerStack } from './diagnostics.js';
import { JsonTree } from './json-tree.js';
import { OnceButton } from './once-button.js';
import { Code, CopyButton, Fold, number, pretty } from './parts.js';
import type { Run } from './runs.js';

/** Two presses that are closer than this are one, by mouse, finger or key. */
const DOUBLE_PRESS_MS = 500;
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

interface Props {
  tool: ToolDetail;
  last: Run;
  result?: CallResult;
  isRunning: boolean;
  isNew: boolean;
  isAwaited: boolean;
  onRun(isRepeat: boolean): void;
}

export function Outcome({ tool, last, result, isRunning, isNew, isAwaited, onRun }: Props) {
  const { failure } = last;
  const card = useRef<HTMLDivElement>(null);
  const pressedAt = useRef(-Infinity);
  useEffect(() => {
    // The form shows its own problems. The wait keeps the page from moving under the second of two clicks.
    if (!isNew || isRunning || last.failure?.problems) return;
    const reveal = () => card.current?.scrollIntoView({ block: 'nearest' });
    const timer = setTimeout(reveal, last.at + DOUBLE_PRESS_MS / 2 - Date.now());
    return () => clearTimeout(timer);
  }, [last, isNew, isRunning]);

  function runAgain({ timeStamp }: { timeStamp: number }) {
    if (timeStamp - pressedAt.current > DOUBLE_PRESS_MS) onRun(!isAwaited);
    pressedAt.current = timeStamp;
  }
  const [tone, state] = isRunning ? ['', 'running'] : stateOf(last, isAwaited);
  const hasCurl = tool.class !== 'operator';
  return (
    <div className="card outcome" ref={card}>
      <div className="title">
        <h2>Last call</h2>
        <small role="status">
          <span className={`badge ${tone}`}>{state}</span> {TIME.format(last.at)}
          {last.ms !== undefined && ` · ${number(last.ms)} ms`}
        </small>
        <span className="buttons">
          {hasCurl && <CopyButton text={() => curlOf(tool, last)}>Copy as curl</CopyButton>}
          <OnceButton type="button" className="small" aria-disabled={isRunning} onClick={runAgain}>
            {isAwaited ? 'Get the answer' : 'Run again'}
          </OnceButton>
        </span>
      </div>
      {failure && <Failure failure={failure} isAwaited={isAwaited} />}
      {result && <Result result={result} />}
      {!result && !failure && !isRunning && <p className="soft">The result was too large to keep over a reload.</p>}
      <Fold summary="What was sent">
        <Code label="What was sent" text={hasCurl ? curlOf(tool, last) : last.body} />
      </Fold>
    </div>
  );
}

function stateOf({ failure }: Run, isAwaited: boolean): [tone: string, state: string] {
  if (!failure) return ['ok', 'ok'];
  if (isAwaited || failure.verdict === 'unknown' || failure.code === 'idempotency_outcome_unknown')
    return ['unknown', 'unknown'];
  if (failure.verdict === 'partial') return ['unknown', 'partly done'];
  if (failure.code === 'confirmation_refused') return ['failed', 'refused'];
  if (failure.connect_url) return ['confirm', 'not connected'];
  return failure.confirm_url ? ['confirm', 'needs approval'] : ['failed', 'failed'];
}

function Failure({ failure, isAwaited }: { failure: NonNullable<Run['failure']>; isAwaited: boolean }) {
  const { status, code, message, confirm_url: link } = failure;
  if (code === 'reauth_required' && link)
    return (
      <p className="warning" role="alert">
        This call needs your approval.{' '}
        <a href={link} target="_blank" rel="noreferrer">
          Review and confirm it
        </a>
        , and then run it again.
      </p>
    );
  if (failure.connect_url)
    return (
      <p className="warning" role="alert">
        This call needs an account.{' '}
        <a href={failure.connect_url} target="_blank" rel="noreferrer">
          Connect it
        </a>
        , and then run it again.
      </p>
    );
  return (
    <>
      <p className="error" role="alert">
        {status > 0 && (
          <>
            <strong>
              {status} {code}
            </strong>{' '}
          </>
        )}
        {message}
      </p>
      {status >= 500 && <HandlerStack requestId={failure.request_id ?? ''} />}
      {isAwaited && (
        <p className="soft">
          The call may have been carried out. “Get the answer” or Run sends it with the same idempotency key, so it
          happens at most once.
        </p>
      )}
      {code === 'idempotency_outcome_unknown' && <p className="soft">“Run again” makes a new call, with a new key.</p>}
    </>
  );
}

function Result({ result: { result, text, trusted, content, isReplay, reviewUrl } }: { result: CallResult }) {
  return (
    <>
      {isReplay && (
        <p className="note">This call had already been made, and this is its result. “Run again” makes it once more.</p>
      )}
      {reviewUrl && (
        <p className="note">
          Nothing runs until a person approves.{' '}
          <a href={reviewUrl} target="_blank" rel="noreferrer">
            Review the proposal
          </a>
        </p>
      )}
      <div className="beside">
        <div>
          <div className="title">
            <h3>Result</h3>
            <CopyButton text={() => pretty(result)}>Copy result</CopyButton>
          </div>
          <JsonTree label="Result" value={result} />
        </div>
        <div>
          <div className="title">
            <h3>
              Text for a model <small>{trusted ? 'trusted' : 'fenced'}</small>
            </h3>
            <CopyButton text={() => text}>Copy text</CopyButton>
          </div>
          <Code label="Text for a model" text={text} />
        </div>
      </div>
      {content && (
        <Fold summary="Content blocks">
          <JsonTree label="Content blocks" value={content} />
        </Fold>
      )}
    </>
  );
}
