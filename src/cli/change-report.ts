import { count, listOf, shorten } from '../base/words.js';
import { within } from '../catalog/diagnostics.js';
import { type Catalog, PROJECT_FILE } from '../catalog/model.js';
import type { Project } from '../compiler/load/project.js';
import type { Location } from '../compiler/load/sources.js';
import { type Change, changesBetween, failsCheck } from '../contract/breaking/diff.js';
import type { Baseline } from '../contract/breaking/fields.js';
import { CLASSES } from '../contract/breaking/rules.js';
import type { SchemaObject } from '../schema/schema.js';
import { annotation, junit } from './ci-formats.js';
import type { ExitCode } from './exit-code.js';
import { type ReportFormat, shownPath } from './report.js';
import { printable } from './terminal.js';

type Found = Change & Omit<Location, 'source'>;
export type Format = ReportFormat | 'markdown';

export interface ChangeReport {
  root: string;
  /** What the totals call the earlier side. */
  against: string;
  format: Format;
  /** Whether to list every change in full, and count none. */
  verbose?: boolean;
  /** Whether to say how a failing change is accepted. */
  offersAccept?: boolean;
  /** Is given the fingerprints of the failing changes, which then count as accepted. */
  accept?(fingerprints: string[]): void;
}

/** The changes to list one by one, and the others by kind. */
interface Sorted {
  found: Found[];
  listed: Found[];
  counted: [Found, ...Found[]][];
}

/** Compares a catalog with a project that compiles. */
export function reportChanges(
  before: Baseline,
  { catalog, places, promptPlaces, schemas, sources }: Project & { catalog: Catalog },
  report: ChangeReport,
): { text: string; exitCode: ExitCode } {
  const found = changesBetween(before, catalog).map(({ node, ...change }): Found => {
    const definition = places.get(change.tool ?? '') ??
      promptPlaces.get(change.tool ?? '') ?? { file: PROJECT_FILE, path: [] };
    const { file, line, column } = sources.locate(
      (node && schemas.placeOf(node as SchemaObject)) ?? within(definition, ...change.path),
    );
    return { ...change, file: shownPath(report.root, file, report.format), line, column };
  });
  // What is about to be accepted is listed too, so that nobody accepts a change unseen.
  const sorted = sortOut(found, report);
  const failing = found.filter(failsCheck);
  if (report.accept && failing.length > 0) {
    report.accept(failing.map(({ fingerprint }) => fingerprint));
    for (const change of failing) change.accepted = true;
  }
  return { text: REPORTS[report.format](sorted, report), exitCode: found.some(failsCheck) ? 1 : 0 };
}

/** A change that fails is always listed. So is one that is alone of its kind, as counting it would save nothing. */
function sortOut(found: Found[], { verbose }: ChangeReport): Sorted {
  const kinds = new Map<string, Found[]>();
  for (const change of verbose ? [] : found.filter((it) => !failsCheck(it))) {
    const kind = kinds.get(change.code) ?? [];
    kinds.set(change.code, kind);
    kind.push(change);
  }
  const counted = [...kinds.values()].filter((kind) => kind.length > 1) as Sorted['counted'];
  const isCounted = new Set(counted.flat());
  return { found, listed: found.filter((it) => !isCounted.has(it)), counted };
}

const toolsOf = ({ tool, tools }: Change): string[] => tools ?? [tool ?? PROJECT_FILE];
const cut = (text: string, length: number, { verbose }: ChangeReport) => (verbose ? text : shorten(text, length));

function headline({ tool, message }: Change, report: ChangeReport): string {
  return `${tool ? `${tool}: ` : ''}${cut(message, 400, report)}`;
}

function otherTools({ tool, tools = [] }: Change, { verbose }: ChangeReport): string[] {
  const others = tools.filter((it) => it !== tool);
  return others.length > 0 ? [`also in ${listOf(others, 'and', verbose ? others.length : 8)}`] : [];
}

function witnessOf(change: Change, { verbose }: ChangeReport): string[] {
  return 'witness' in change ? [shorten(JSON.stringify(change.witness), verbose ? 2000 : 100)] : [];
}

function details(change: Change, report: ChangeReport): string[] {
  const { fingerprint } = change;
  const isOffered = report.offersAccept && failsCheck(change);
  return [
    ...otherTools(change, report),
    ...witnessOf(change, report).map((it) => `witness: ${it}`),
    ...(isOffered ? [`to accept it, add ${fingerprint} to breaking.accept in ${PROJECT_FILE}`] : []),
    ...(change.accepted ? [`accepted as ${fingerprint}`] : []),
  ];
}

function tally(kind: Found[]): string {
  const tools = [...new Set(kind.flatMap(toolsOf))].sort();
  return `${count(kind.length, 'change')}, in ${listOf(tools, 'and', 3)}`;
}

const standing = (change: Change) => (change.accepted ? `${change.class}, accepted` : change.class);

function totals({ found, counted }: Sorted, { against }: ChangeReport): string {
  if (found.length === 0) return `No changes against ${against}.`;
  const counts = CLASSES.map((kind) => `${found.filter((it) => it.class === kind && !it.accepted).length} ${kind}`);
  const accepted = found.filter((it) => it.accepted).length;
  const all = [...counts, ...(accepted > 0 ? [`${accepted} accepted`] : [])];
  return `Against ${against}: ${all.join(', ')}.${counted.length > 0 ? ' --verbose lists those that are counted.' : ''}`;
}

/** Text from a definition stays text in a comment: it makes no link, markup or mention, and leaves no table cell. */
function markdownText(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|&~$!#]/g, '\\$&')
    .replaceAll('@', '@\u200b');
}

const REPORTS: Record<Format, (sorted: Sorted, report: ChangeReport) => string> = {
  text(sorted, report) {
    const { listed, counted } = sorted;
    const blocks = [
      listed.flatMap((it) => [
        `${it.file}:${it.line}:${it.column} - ${it.class} ${it.code}: ${headline(it, report)}`,
        ...details(it, report).map((line) => `  ${line}`),
      ]),
      counted.map((kind) => `${standing(kind[0])} ${kind[0].code}: ${tally(kind)}`),
      [totals(sorted, report)],
    ];
    return `${blocks
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.map(printable).join('\n'))
      .join('\n\n')}\n`;
  },
  json: ({ found }) => `${JSON.stringify(found, null, 2)}\n`,
  github(sorted, report) {
    const annotate = (it: Found, lines: string[]) => {
      const level = failsCheck(it) ? 'error' : it.class === 'warning' ? 'warning' : 'notice';
      return annotation(level, it, `${it.class} ${it.code}`, lines.join('\n'));
    };
    return [
      ...sorted.listed.map((it) => annotate(it, [headline(it, report), ...details(it, report)])),
      ...sorted.counted.map((kind) => annotate(kind[0], [tally(kind), `such as ${headline(kind[0], report)}`])),
      `${totals(sorted, report)}\n`,
    ].join('');
  },
  junit(sorted, report) {
    const cases = sorted.found.map((it) => ({
      group: it.tool ?? PROJECT_FILE,
      name: `${it.class} ${it.code} ${it.fingerprint}`,
      failure: failsCheck(it) ? it.message : undefined,
      detail: [`${it.file}:${it.line}: ${it.message}`, ...details(it, { ...report, verbose: true })].join('\n'),
    }));
    return junit('toolc breaking', cases.length > 0 ? cases : [{ group: 'toolc', name: totals(sorted, report) }]);
  },
  markdown(sorted, report) {
    const row = (it: Found, cells: string[], fingerprint: string) => {
      const kind = failsCheck(it) ? `**${it.class}**` : standing(it);
      return `| ${[kind, `\`${it.code}\``, ...cells.map(markdownText), fingerprint].join(' | ')} |`;
    };
    const rows = [
      ...sorted.listed.map((it) => {
        const change = [headline(it, report), ...otherTools(it, report).map((text) => `(${text})`)].join(' ');
        return row(it, [change, witnessOf(it, report).join(), `${it.file}:${it.line}`], `\`${it.fingerprint}\``);
      }),
      ...sorted.counted.map((kind) => row(kind[0], [tally(kind), '', ''], '')),
    ];
    const heading = [
      '',
      '| class | code | change | witness | where | fingerprint |',
      '| --- | --- | --- | --- | --- | --- |',
    ];
    return `${['### Changes to the tools', '', markdownText(totals(sorted, report)), ...(rows.length > 0 ? [...heading, ...rows] : [])].join('\n')}\n`;
  },
};
