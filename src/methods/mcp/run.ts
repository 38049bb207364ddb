import { Failure } from '../../base/failures.js';
import type { Prepare } from '../execution.js';

export const prepare: Prepare<'mcp'> = () => {
  throw new Failure('not_implemented', 'The mcp method cannot run yet.');
};
