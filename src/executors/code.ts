import type { Prepare } from './execution.js';

export const prepare: Prepare<'code'> = () => {
  throw new Error('not written');
};
