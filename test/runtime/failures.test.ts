import { expect, test, vi } from 'vitest';
import { asFailure, Failure } from '../../src/base/failures.js';
import { NotImplemented, ToolError } from '../../src/runtime/index.js';
import { failureFromError, INTERNAL_ERROR } from '../../src/runtime/internal-errors.js';

test('a failure is an Error without a stack, and a ToolError has its stack and cause', () => {
  const failure = new Failure('not_found', 'No such thing.');
  expect(failure).toBeInstanceOf(Error);
  expect(String(failure)).toBe('Failure: No such thing.');
  expect(failure).not.toHaveProperty('stack');

  const refuse = () => {
    throw new ToolError('No.', { cause: 'why' });
  };
  expect(refuse).toThrow(ToolError);
  expect(refuse).toThrow('No.');
  expect(refuse).toThrow(
    expect.objectContaining({ cause: 'why', stack: expect.stringMatching(/^ToolError: No\.\n +at refuse /) }),
  );
});

test.each([new ToolError('No.'), new NotImplemented('No.')])(
  'a $name is a native error, which survives cloning',
  (error) => {
    expect(structuredClone(error)).toBeInstanceOf(Error);
    expect(structuredClone(error)).toMatchObject({ message: 'No.', stack: expect.stringContaining('failures.test') });
  },
);

test('errors from a second copy of toolc keep their status and verdict', async () => {
  vi.resetModules();
  const copy = await import('../../src/runtime/index.js');
  expect(copy.NotImplemented).not.toBe(NotImplemented);
  const [refusal, stub] = [new copy.ToolError('No.'), new copy.NotImplemented()].map(asFailure);
  expect(refusal).toBeInstanceOf(Failure);
  expect(refusal).toMatchObject({ status: 422, message: 'No.', details: { verdict: 'not_done', isRefusal: true } });
  expect(stub).toMatchObject({ status: 501, details: { verdict: 'not_done' } });
});

test.each([
  ['a failure whose outside text was not scrubbed', new Failure('upstream_error', 'It said no.', { outside: 'sk-1' })],
  ['an error that only looks like a failure', Object.assign(new Error('sk-1'), { code: 'unprocessable', details: {} })],
  ['nothing', undefined],
])('%s is logged and not told', (_, thrown) => {
  const log = { error: vi.fn() };
  expect(failureFromError(thrown, 'id', log)).toBe(INTERNAL_ERROR);
  expect(log.error).toHaveBeenCalledOnce();
});

test('a wait is rounded up to whole seconds, and is never none', () => {
  const waits = [undefined, 0, 1000, 1001].map(
    (retryAfterMs) => new Failure('timeout', '', { retryAfterMs }).retryAfter,
  );
  expect(waits).toEqual([undefined, 1, 1, 2]);
});
