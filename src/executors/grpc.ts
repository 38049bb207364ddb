import type { Prepare } from './execution.js';

export const prepare: Prepare<'grpc'> = () => {
  throw new Error('not written');
};
