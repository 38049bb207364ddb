import { join } from 'node:path';
import { pathFrom } from '../base/paths.js';
import { count } from '../base/words.js';
import type { Diagnostic } from '../compiler/load/sources.js';
import { annotation, junit } from './ci-formats.js';
import { printable } from './terminal.js';

export type ReportFormat = 'text' | 'json' | 'github' | 'junit';

export interface Report {
  root: string;
  command: string;
  format: ReportFormat;
  stream?: NodeJS.WritableStream;
  /** Whether text shows every warning and note, and does not count those of a kind. */
  verbose?: boolean;
}

const MAX_SOURCE_WIDTH = 160;
/** An imported API can have hundreds of one warning or note, among which an error would be lost. */
const SHOWN_OF_A_KIND = { error: Number.POSITIVE_INFINITY, warning: 3, note: 1 };

/** A project's file as named from the working folder, or for GitHub from the repository, so that it can be opened. */
export function shownPath(root: string, file: string, format: string): string {
  const base = (format === 'github' && process.env.GITHUB_WORKSPACE) || process.cwd();
  return pathFrom(base, join(root, file));
}

export function printDiagnostics(
  diagnostics: Diagnostic[],
  { root, command, format, stream = process.stdout, verbose = false }: Report,
): void {
  const local = diagnostics.map((it) => ({ ...it, file: shownPath(root, it.file, format) }));
  stream.write(PRINTERS[format](local, command, verbose));
  if (format !== 'text' || diagnostics.length === 0) return;
  const tally = (wanted: string) => count(diagnostics.filter(({ severity }) => severity === wanted).length, wanted);
  console.error(`${['error', 'warning', 'note'].map(tally).join(', ')}.`);
}

const PRINTERS: Record<ReportFormat, (diagnostics: Diagnostic[], command: string, verbose: boolean) => string> = {
  text(diagnostics, _command, verbose) {
    const seen = new Map<string, number>();
    const shown = diagnostics.filter(({ code, severity }) => {
      seen.set(code, (seen.get(code) ?? 0) + 1);
      return verbose || (seen.get(code) as number) <= SHOWN_OF_A_KIND[severity];
    });
    const others = [...seen]
      .map(([code, all]) => [code, all - shown.filter((it) => it.code === code).length] as const)
      .filter(([, left]) => left > 0);
    const notes = shown.filter((it) => it.severity === 'note');
    // Notes ask for no change, so each gets one line, after all that does.
    return [
      ...shown.filter((it) => it.severity !== 'note').map((it) => `${asText(it)}\n\n`),
      ...notes.map((it) => `${printable(headline(it, verbose ? it.message : it.summary))}\n`),
      ...others.map(([code, left]) => `And ${left} more of ${code}, which "toolc check --verbose" lists.\n`),
    ].join('');
  },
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

export function asText(diagnostic: Diagnostic): string {
  const { line, column, hint, source } = diagnostic;
  const lines = [headline(diagnostic)];
  if (source?.trim()) {
    const start = Math.max(0, column - MAX_SOURCE_WIDTH / 2);
    const shown = source.slice(start, start + MAX_SOURCE_WIDTH).replaceAll('\t', ' ');
    lines.push(`  ${line} | ${shown}`, `  ${' '.repeat(String(line).length)} | ${' '.repeat(column - 1 - start)}^`);
  }
  return [...lines, `  hint: ${hint}`].map(printable).join('\n');
}
