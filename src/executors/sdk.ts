import type { Prepare } from './execution.js';

export const prepare: Prepare<'sdk'> = () => {
  throw new Error('not written');
};
