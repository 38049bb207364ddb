import { HandlerStack } from './diagnostics.js';
import type { Run } from './runs.js';

export function Failure({ failure, isAwaited }: { failure: NonNullable<Run['failure']>; isAwaited?: boolean }) {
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
