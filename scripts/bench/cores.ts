import { readFileSync } from 'node:fs';
import { CannotMeasure, requirePrograms } from './programs.js';

/** The command and arguments that run a program on the server's core or on the load's, which are not the same. */
export function pinned(role: 'server' | 'load', ...command: string[]): [string, string[]] {
  requirePrograms('taskset');
  const cores = allowedCores();
  if (cores.length < 2) throw new CannotMeasure('This suite needs two cores: one for the server, one for its load.');
  return ['taskset', ['--cpu-list', String(role === 'server' ? cores[0] : cores.at(-1)), ...command]];
}

/** What goes before a command to hold it, and all its threads, to one core. */
export function onOneCore(): string[] {
  requirePrograms('taskset');
  return ['taskset', '--cpu-list', String(allowedCores()[0])];
}

/** A container's cores need not start at 0. */
function allowedCores(): number[] {
  const list = /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '';
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}
