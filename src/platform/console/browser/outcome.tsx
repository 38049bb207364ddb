import { useEffect, useRef } from 'react';
import type { Answers, CallResult, ToolDetail } from '../shapes.js';
import { Content } from './contents.js';
import { curlOf } from './curl.js';
import { Failure } from './failure.js';
import { JsonTree } from './json-tree.js';
import { OnceButton } from './once-button.js';
import { Code, CopyButton, Fold, number, pretty } from './parts.js';
import { Questions } from './questions.js';
import { isUnderWay, type Run } from './runs.js';
import { TaskStatus } from './task-status.js';

/** Two presses that are closer than this are one, by mouse, finger or key. */
const DOUBLE_PRESS_MS = 500;
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

const durationOf = (ms: number) => (ms < 10_000 ? `${number(ms)} ms` : `${number(Math.round(ms / 1000))} s`);

interface Props {
  tool: ToolDetail;
  last: Run;
  result?: CallResult;
  isRunning: boolean;
  isNew: boolean;
  isAwaited: boolean;
  onRun(isRepeat: boolean): void;
  onAnswer(answers: Answers): void;
}

export function Outcome({ tool, last, result, isRunning, isNew, isAwaited, onRun, onAnswer }: Props) {
  const { at, failure, task, asked } = last;
  const card = useRef<HTMLDivElement>(null);
  const pressedAt = useRef(-Infinity);
  useEffect(() => {
    // The form shows its own problems. The wait keeps the page from moving under the second of two clicks.
    if (!isNew || isRunning || failure?.problems) return;
    const reveal = () => card.current?.scrollIntoView({ block: 'nearest' });
    const timer = setTimeout(reveal, at + DOUBLE_PRESS_MS / 2 - Date.now());
    return () => clearTimeout(timer);
    // A task's progress does not pull the page back to it.
  }, [at, failure, task?.status, isNew, isRunning]);

  function runAgain({ timeStamp }: { timeStamp: number }) {
    if (timeStamp - pressedAt.current > DOUBLE_PRESS_MS) onRun(!isAwaited);
    pressedAt.current = timeStamp;
  }
  const [tone, state] = stateOf(last, isRunning, isAwaited);
  const isBusy = isRunning || isUnderWay(last);
  const hasCurl = tool.class !== 'operator';
  return (
    <div className="card outcome" ref={card}>
      <div className="title">
        <h2>Last call</h2>
        <small role="status">
          <span className={`badge ${tone}`}>{state}</span> {TIME.format(last.at)}
          {last.ms !== undefined && !isUnderWay(last) && ` · ${durationOf(last.ms)}`}
        </small>
        <span className="buttons">
          {hasCurl && <CopyButton text={() => curlOf(tool, last)}>Copy as curl</CopyButton>}
          <OnceButton type="button" className="small" aria-disabled={isBusy} onClick={runAgain}>
            {isAwaited ? 'Get the answer' : 'Run again'}
          </OnceButton>
        </span>
      </div>
      {failure && <Failure failure={failure} isAwaited={isAwaited} />}
      {asked && (
        <Questions
          key={asked.requestState}
          requests={asked.inputRequests}
          onAnswer={(inputResponses) => onAnswer({ requestState: asked.requestState, inputResponses })}
        />
      )}
      {task && isUnderWay(last) && <TaskStatus tool={tool.name} task={task} />}
      {result && <Result result={result} />}
      {!result && !failure && !asked && !isBusy && (
        <p className="soft">The result was too large to keep over a reload.</p>
      )}
      <Fold summary="What was sent">
        <Code label="What was sent" text={hasCurl ? curlOf(tool, last) : last.body} />
      </Fold>
    </div>
  );
}

function stateOf(last: Run, isRunning: boolean, isAwaited: boolean): [tone: string, state: string] {
  const { failure, task, asked } = last;
  if (isRunning) return ['', 'running'];
  if (asked || (isUnderWay(last) && task?.requests)) return ['confirm', 'needs an answer'];
  if (isUnderWay(last)) return ['', 'working'];
  if (task?.status === 'cancelled') return ['unknown', 'cancelled'];
  if (!failure) return ['ok', 'ok'];
  if (isAwaited || failure.verdict === 'unknown' || failure.code === 'idempotency_outcome_unknown')
    return ['unknown', 'unknown'];
  if (failure.verdict === 'partial') return ['unknown', 'partly done'];
  if (failure.code === 'confirmation_refused') return ['failed', 'refused'];
  if (failure.connect_url) return ['confirm', 'not connected'];
  return failure.confirm_url ? ['confirm', 'needs approval'] : ['failed', 'failed'];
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
      {content?.map((block, index) => (
        <Content key={index} block={block} />
      ))}
      {content && (
        <Fold summary="Content blocks">
          <JsonTree label="Content blocks" value={content} />
        </Fold>
      )}
    </>
  );
}
