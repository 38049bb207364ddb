import { matchAll, type Verdicts } from '../../base/regexp/match.js';

export type Task = Parameters<typeof matchAll>;

export default (task: Task): Verdicts => matchAll(...task);
