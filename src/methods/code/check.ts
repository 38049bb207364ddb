import type { MethodCheck } from '../check-context.js';

const AsyncFunction = (async () => {}).constructor;

export const check: MethodCheck<string> = (source, { templates }) => {
  try {
    // This only parses it. The function is never called outside the sandbox.
    AsyncFunction('parameters', 'credentials', 'fetch', source);
  } catch (error) {
    templates.report(
      [],
      `The code is not JavaScript: ${(error as Error).message}.`,
      'Write the body of an async function, which sees parameters, credentials and fetch.',
    );
  }
};
