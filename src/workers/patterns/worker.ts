import { type MatchResults, matchAll } from '../../base/regexp/match.js';

export type Task = Parameters<typeof matchAll>;

export default (task: Task): MatchResults => matchAll(...task);
