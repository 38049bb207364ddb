// An import's report. Beyond the tools of a first import, each kind of line is cut short unless `verbose` is set.
import { count, listOf, shorten, showPath } from '../../base/words.js';
import { SCHEMAS_FILE } from '../../importers/definitions.js';
import type { Plan } from '../../importers/merge/plan.js';
import { RECORD_FILE } from '../../importers/merge/record.js';
import type { Difference } from '../../importers/merge/three-way.js';
import { printable, table } from '../terminal.js';
import { findingsOf, type ImportFindings } from './findings.js';

interface Options {
  isUpdate?: boolean;
  verbose?: boolean;
  dryRun?: boolean;
  check?: boolean;
  /** What the command itself has to say. */
  notices: string[];
}

const MAX_LINES = 5;
const MAX_NAMES = 4;

/** The report on the sources of one API. */
export function summarise(plans: Plan[], options: Options): string {
  const found = findingsOf(plans);
  const report = new Report(found, plans, options);
  const rows = found.added
    .map(({ name, draft: { guess } }) => [name, guess.class, guess.reason] as [string, string, string])
    .sort((a, b) => a[1].localeCompare(b[1]) || a[0].localeCompare(b[0]));
  const shown = options.isUpdate && !options.verbose ? rows.slice(0, 2 * MAX_LINES) : rows;
  const more = rows.length > shown.length ? `… and ${rows.length - shown.length} more\n` : '';
  const lines = [
    ...(options.check ? [] : report.changes()),
    ...report.conflicts(),
    ...report.obstacles(),
    ...report.review(),
    ...report.notes(),
    ...report.missingTools(),
    ...options.notices,
    ...report.totals(),
  ];
  return `${rows.length > 0 ? `${table([['TOOL', 'CLASS', 'WHY'], ...shown])}${more}\n` : ''}${lines.map(printable).join('\n')}\n`;
}

/** Both sides, from shortly before where they part. */
function sidesOf({ ours, theirs }: Difference): string[] {
  const [a = '', b = ''] = [ours, theirs].map((it) => JSON.stringify(it) ?? 'nothing');
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return [a, b].map((text) => shorten(same > 30 ? `…${text.slice(same - 15)}` : text, 60));
}

function describe({ path, ours, theirs }: Difference): string {
  const sign = ours === undefined ? '+' : theirs === undefined ? '-' : '';
  return sign + showPath(path.filter((key, index) => key !== 'properties' || index === path.length - 1));
}

class Report {
  constructor(
    private readonly found: ImportFindings,
    private readonly plans: Plan[],
    private readonly options: Options,
  ) {}

  changes(): string[] {
    const { updated, schemas, dropped, apis } = this.found;
    const tools = updated.map(
      ({ name, taken }) => `updated ${name}: ${this.#names(taken.map(describe), 2) || 'its operation'}`,
    );
    const settings = apis.flatMap(({ file, taken }) =>
      taken.map((it) => `updated ${file}: ${showPath(it.path)} from ${sidesOf(it).join(' to ')}`),
    );
    const names = this.#names(schemas.map(({ name }) => name));
    return [
      ...this.#few(tools, 'updated tool'),
      ...(schemas.length > 0 ? [`updated ${count(schemas.length, 'shared schema')}: ${names}`] : []),
      ...(dropped > 0 ? [`removed ${count(dropped, 'shared schema')} that nothing uses`] : []),
      ...settings,
    ];
  }

  conflicts(): string[] {
    const { conflicts, unrecorded, isSharedAhead } = this.found;
    const { record, folder } = (this.plans[0] as Plan).run;
    const listed = conflicts.filter(({ isOld }) => !isOld || this.options.verbose);
    const lines = listed.map(
      (it) =>
        `conflict ${it.file}: ${showPath(it.path)}: kept ${sidesOf(it).join(', the source has ')}${it.risk ? `. ${it.risk}` : ''}`,
    );
    const hasSharedDoubts = isSharedAhead && conflicts.some(({ file }) => file.endsWith(SCHEMAS_FILE));
    const doubtful = [
      ...(unrecorded.length > 0 || !hasSharedDoubts ? [count(unrecorded.length, 'tool')] : []),
      ...(hasSharedDoubts ? ['the shared schemas'] : []),
    ];
    const fault = record.state === 'whole' ? 'is out of date' : `is ${record.state}`;
    return [
      ...(record.unfinished ? ['The last import was interrupted. This one takes up where it stopped.'] : []),
      ...(record.state === 'damaged' || ((unrecorded.length > 0 || hasSharedDoubts) && !record.unfinished)
        ? [
            `The record of the last import, ${folder}/${RECORD_FILE}, ${fault}. In ${doubtful.join(' and ')}, your edits cannot be told from the source's changes, so each difference is a conflict. Commit the record that an import writes.`,
          ]
        : []),
      ...this.#few(lines, 'conflict'),
      ...(conflicts.length > 0
        ? [
            `Your side stays in ${count(conflicts.length, 'conflict')}${listed.length < conflicts.length ? `, ${conflicts.length - listed.length} of them from earlier imports` : ''}. Edit the files, or take the source's side with --overwrite.`,
          ]
        : []),
    ];
  }

  obstacles(): string[] {
    const { errors, heldSchemas, vanished, skipped, stranded } = this.found;
    const held = errors.map(
      ({ place, message }) => `held ${place.file}: with the source's changes, at ${showPath(place.path)}: ${message}`,
    );
    const schemas =
      heldSchemas.length > 0 ? `, as do the schemas that would break them (${this.#names(heldSchemas)})` : '';
    const skips = [...skipped].map(([id, reason]) => `skipped ${id}: ${reason}`);
    return [
      ...this.#few(held, 'held file'),
      ...(held.length > 0
        ? [
            `Held files stay as they were${schemas}. Change the line that no longer fits, and run "toolc import update".`,
          ]
        : []),
      ...this.#few(
        vanished.map((file) => `vanished ${file}: the source no longer has its operation. The file was kept.`),
        'vanished tool',
      ),
      ...(this.options.isUpdate ? this.#few(skips, 'skipped operation') : skips),
      ...(stranded.length > 0
        ? [`These stay as they were, since their operations were skipped: ${this.#names(stranded)}.`]
        : []),
    ];
  }

  review(): string[] {
    const { descriptions, unsafe, drifted } = this.found;
    const { verbose } = this.options;
    const texts = descriptions
      .filter(({ isOld }) => !isOld || verbose)
      .map(
        ({ name, text }) =>
          `description ${name}: yours stays, and the source says: ${shorten(text.replace(/\s+/g, ' '), verbose ? 2000 : 200)}`,
      );
    const drifts = drifted.map(({ name, drift }) =>
      drift === 'unrecorded'
        ? `drift ${name}: there is no record of what the server said before`
        : `drift ${name}: the server has changed its ${listOf(drift, 'and')}`,
    );
    const classes = unsafe.map(
      (it) => `class ${it.name}: it is ${it.class}, and would be imported as ${it.guess.class}: ${it.guess.reason}`,
    );
    const rest = unsafe.slice(verbose ? unsafe.length : MAX_LINES).map(({ name }) => name);
    return [
      ...this.#few(drifts, 'drifted tool'),
      ...this.#few(texts, 'description', 3),
      ...classes.slice(0, classes.length - rest.length),
      ...(rest.length > 0 ? [`class: these would be held back too (--verbose says why): ${rest.join(', ')}`] : []),
      ...(unsafe.length > 0
        ? [`An import never changes a class. Review ${count(unsafe.length, 'tool')} that models can reach.`]
        : []),
    ];
  }

  notes(): string[] {
    const tools = new Map<string, string[]>();
    for (const { name, draft } of this.found.files)
      for (const note of new Set(draft.operation.notes)) tools.set(note, [...(tools.get(note) ?? []), name]);
    const lines = [
      ...new Set(this.plans.flatMap(({ imported }) => imported.notes ?? [])),
      ...[...tools]
        .sort((a, b) => b[1].length - a[1].length)
        .map(([note, names]) => `${note} (${count(names.length, 'tool')}: ${this.#names(names, 3)})`),
    ].map((note) => `note: ${note}`);
    // The first import printed those of the tools that an update keeps.
    const isCounted = this.options.isUpdate && !this.options.verbose && this.found.added.length === 0;
    if (isCounted && lines.length > 0) return [`--verbose lists ${count(lines.length, 'note')} on the source.`];
    return this.options.isUpdate ? this.#few(lines, 'note') : lines;
  }

  missingTools(): string[] {
    const { unadded, absent } = this.found;
    const add = `toolc import update ${(this.plans[0] as Plan).run.api} --add`;
    return [
      ...(unadded.length > 0
        ? [
            `${count(unadded.length, 'new operation')}: ${this.#names(unadded, 8)}. "${add}" adds them, and --include NAME chooses.`,
          ]
        : []),
      ...(absent.length > 0
        ? [`Taken as deleted, since they have no tool: ${this.#names(absent)}. "${add} --include NAME" adds one.`]
        : []),
    ];
  }

  totals(): string[] {
    const { files, added, updated, skipped, deleted, leftOut, apis, held } = this.found;
    const { isUpdate, dryRun, check } = this.options;
    const { folder } = (this.plans[0] as Plan).run;
    const tally = (kind: string) => files.filter(({ value }) => value.class === kind).length;
    const classes = ['read', 'write', 'send', 'operator'].map((kind) => `${tally(kind)} ${kind}`);
    const unchanged = files.length - added.length - updated.length;
    const others = [
      ...(isUpdate ? [] : [`${tally('send') + tally('operator')} hidden from models`]),
      ...(unchanged > 0 ? [`${unchanged} unchanged`] : []),
      ...(held > 0 ? [`${held} held`] : []),
      `${skipped.size} skipped`,
      ...(deleted.length > 0 ? [`${deleted.length} deleted`] : []),
      ...(leftOut > 0 && !isUpdate ? [`${leftOut} left out by --include, --exclude and --tag`] : []),
    ];
    const needs = JSON.stringify([
      [...apis, ...updated].flatMap(({ taken }) => taken.map(({ theirs }) => theirs)),
      added.length > 0 ? [...apis, ...added].map(({ value }) => ({ ...(value as object), imports: undefined })) : [],
    ]);
    const isRehearsal = dryRun || check;
    const total = isUpdate
      ? `${isRehearsal ? 'Would update' : 'Updated'} ${updated.length} of ${count(files.length - added.length, 'tool')} in ${folder}/, with ${added.length} new`
      : `${isRehearsal ? 'Would import' : 'Imported'} ${count(files.length, 'tool')} into ${folder}/ (${added.length} new, ${updated.length} updated)`;
    const variables = [...new Set(needs.match(/(?<=\{"env":")\w+/g))].filter((name) => !process.env[name]);
    return [
      `${total}: ${classes.join(', ')}.`,
      `${others.join(', ')}.${added.length > 0 ? " Each class is a guess: review it in the tool's file." : ''}`,
      ...(variables.length > 0 ? [`Set ${listOf(variables, 'and')} before serving.`] : []),
      ...(dryRun ? ['Nothing was written.'] : []),
    ];
  }

  #few(lines: string[], noun: string, most = MAX_LINES): string[] {
    if (this.options.verbose || lines.length <= most + 1) return lines;
    return [...lines.slice(0, most), `… and ${count(lines.length - most, `more ${noun}`)}, which --verbose lists`];
  }

  #names(names: string[], most = MAX_NAMES): string {
    return listOf(names, 'and', this.options.verbose ? names.length : most);
  }
}
