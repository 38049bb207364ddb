import { join, relative } from 'node:path';
import { count } from '../catalog/words.js';
import type { Diagnostic } from '../compiler/load/sources.js';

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

/** Text from a file must not move a terminal's cursor or start a line that CI takes for a command. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** One of GitHub Actions' workflow commands. */
export function annotation(
  level: string,
  at: { file: string; line: number; column: number },
  title: string,
  message: string,
): string {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => data(text).replace(/[:,]/g, encodeURIComponent);
  return `::${level} file=${property(at.file)},line=${at.line},col=${at.column},title=${property(title)}::${data(message)}\n`;
}

export interface JunitCase {
  group: string;
  name: string;
  failure?: string;
  skipped?: string;
  detail?: string;
}

export function junit(suite: string, cases: JunitCase[]): string {
  const xml = (text: string) =>
    text.replace(/[^\n]+/g, printable).replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const body = ({ failure, skipped, detail = '' }: JunitCase) => {
    if (failure !== undefined) return `<failure message="${xml(failure)}">${xml(detail)}</failure>`;
    if (skipped !== undefined) return `<skipped message="${xml(skipped)}"/>`;
    return detail && `<system-out>${xml(detail)}</system-out>`;
  };
  const tally = (key: 'failure' | 'skipped') => cases.filter((it) => it[key] !== undefined).length;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    `  <testsuite name="${xml(suite)}" tests="${cases.length}" failures="${tally('failure')}" skipped="${tally('skipped')}">`,
    ...cases.map((it) => `    <testcase classname="${xml(it.group)}" name="${xml(it.name)}">${body(it)}</testcase>`),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** Rows in aligned columns. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, i) => Math.max(most[i] ?? 0, cell.length)), []);
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, i) => cell.padEnd(widths[i] ?? 0))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}
