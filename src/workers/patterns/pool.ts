import type { MatchResults } from '../../base/regexp/match.js';
import { WorkerPool } from '../pool.js';
import type { Task } from './worker.js';

export const pool = new WorkerPool<Task, MatchResults>('workers/patterns/worker.js', {
  resourceLimits: { maxOldGenerationSizeMb: 256 },
});
