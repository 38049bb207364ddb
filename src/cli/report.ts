import { join, relative } from 'node:path';
import { count } from '../catalog/words.js';
import type { Diagnostic } from '../compiler/load/sources.js';
import { annotation, junit } from './ci-formats.js';
import { printable } from './terminal.js';

export type ReportFormat = 'text' | 'json' | 'github' | 'junit';

export interface Report {
  root: string;
  command: string;
  format: ReportFormat;
  stream?: NodeJS.WritableStream;
}

const WIDEST_SOURCE = 160;

/** A project's file as named from the working folder, or for GitHub from the repository, so that it can be opened. */
export function shownPath(root: string, file: string, format: string): string {
  const base = (format === 'github' && process.env.GITHUB_WORKSPACE) || process.cwd();
  return relative(base, join(root, file)).replaceAll('\\', '/');
}

export function printDiagnostics(
  diagnostics: Diagnostic[],
  { root, command, format, stream = process.stdout }: Report,
): void {
  const local = diagnostics.map((it) => ({ ...it, file: shownPath(root, it.file, format) }));
  stream.write(PRINTERS[format](local, command));
  if (format !== 'text' || diagnostics.length === 0) return;
  const tally = (wanted: string) => count(diagnostics.filter(({ severity }) => severity === wanted).length, wanted);
  const more = diagnostics.some((it) => it.summary) ? ' "--format json" gives the notes in full.' : '';
  console.error(`${['error', 'warning', 'note'].map(tally).join(', ')}.${more}`);
}

const PRINTERS: Record<ReportFormat, (diagnostics: Diagnostic[], command: string) => string> = {
  // Notes ask for no change, so each gets one line, after all that does.
  text: (diagnostics) =>
    [
      ...diagnostics.filter((it) => it.severity !== 'note').map((it) => `${asText(it)}\n\n`),
      ...diagnostics.filter((it) => it.severity === 'note').map((it) => `${printable(headline(it, it.summary))}\n`),
    ].join(''),
  json: (diagnostics) =>
    `${JSON.stringify(
      diagnostics.map(({ source, summary, ...rest }) => rest),
      null,
      2,
    )}\n`,
  github: (diagnostics) =>
    diagnostics
      .map((it) =>
        annotation(it.severity === 'note' ? 'notice' : it.severity, it, it.code, `${it.message}\n${it.hint}`),
      )
      .join(''),
  junit: (diagnostics, command) => {
    const cases = diagnostics.map((it) => ({
      group: it.file,
      name: `${it.code} at line ${it.line}`,
      ...(it.severity === 'error' ? { failure: it.message } : {}),
      detail: asText(it),
    }));
    return junit(`toolc ${command}`, cases.length > 0 ? cases : [{ group: 'toolc', name: command }]);
  },
};

function headline({ file, line, column, severity, code, message }: Diagnostic, text = message): string {
  return `${file}:${line}:${column} - ${severity} ${code}: ${text}`;
}

function asText(diagnostic: Diagnostic): string {
  const { line, column, hint, source } = diagnostic;
  const lines = [headline(diagnostic)];
  if (source?.trim()) {
    const start = Math.max(0, column - WIDEST_SOURCE / 2);
    const shown = source.slice(start, start + WIDEST_SOURCE).replaceAll('\t', ' ');
    lines.push(`  ${line} | ${shown}`, `  ${' '.repeat(String(line).length)} | ${' '.repeat(column - 1 - start)}^`);
  }
  return [...lines, `  hint: ${hint}`].map(printable).join('\n');
}
