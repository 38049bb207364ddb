/** toolc cannot run as it was asked to. The message says why and what to do, and is shown without a stack. */
export class SetupError extends Error {
  override name = 'SetupError';
}
