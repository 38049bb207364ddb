import { Failure } from '../../base/failures.js';
import type { Prepare } from '../execution.js';

export const prepare: Prepare<'sql'> = () => {
  throw new Failure('not_implemented', 'The sql method cannot run yet.');
};
