import { decide, type Verdicts } from '../../base/regexp/match.js';

export type Task = Parameters<typeof decide>;

export default (task: Task): Verdicts => decide(...task);
