import type { Prepare } from './execution.js';

export const prepare: Prepare<'soap'> = () => {
  throw new Error('not written');
};
