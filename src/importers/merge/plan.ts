// Works out what one source's import writes. Nothing is written here.
import { posix } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import type { Finding } from '../../catalog/diagnostics.js';
import { PROJECT_FILE, type ToolClass } from '../../catalog/model.js';
import { GET_PROPOSAL, proposerName } from '../../catalog/proposals.js';
import { type Additions, draftTools } from '../definitions.js';
import type { Imported } from '../imported.js';
import { causesOf } from './causes.js';
import { type Listed, type Match, match, toolsOf } from './matching.js';
import { apiKey } from './record.js';
import type { Run } from './run.js';
import { type MergedSettings, mergeSettings } from './settings.js';
import { SharedFile, withOwnNames } from './shared-file.js';
import type { Merged } from './three-way.js';
import { filesOf, type OperationFiles, type ToolFile } from './tool-files.js';
import type { Existing, Texts } from './workspace.js';

export interface Plan {
  run: Run;
  imported: Imported;
  /** In an order in which no file names what a later one declares. */
  texts: Texts;
  matches: Match[];
  /** The tools whose operations the source no longer has. */
  vanished: Existing[];
  skipped: Imported['skipped'];
  /** What is written, or stays because nothing changed. */
  settled: OperationFiles[];
  /** What stays because its changes would break the project, and the errors that they would cause. */
  held: { operations: OperationFiles[]; schemas: string[]; errors: Finding[] };
  apis: MergedSettings['apis'];
  schemas: { file: string; isAhead: boolean; merges: Map<string, Merged>; dropped: number };
}

export function plan(read: Imported, listed: Listed[], run: Run): Plan {
  const { api, baseUrl, writes, folder, workspace } = run;
  const { matches, vanished } = match(listed, run);
  const wanted = new Map(matches.filter((it) => isWanted(it, run)).map((it) => [it.id, it]));
  const imported = withOwnNames({ ...read, operations: read.operations.filter(({ id }) => wanted.has(id)) }, run);
  const taken = workspace
    .tools()
    .flatMap(({ file, value }) => [
      String(value.name),
      ...(value.propose ? [proposerName(String(value.name)), GET_PROPOSAL] : []),
      ...(file.startsWith(`${folder}/`) ? [posix.parse(file).name] : []),
    ]);
  const merging = new Map(
    matches.flatMap(({ id, tools: [tool] }) => (tool ? [[id, String(tool.value.class) as ToolClass]] : [])),
  );
  const additions = draftTools(imported, {
    methods: workspace.methods,
    api,
    baseUrl,
    writes,
    taken: new Set(taken),
    merging,
  });

  const shared = new SharedFile(run, additions.schemas);
  const operations = additions.drafts.map((draft) =>
    filesOf(draft, wanted.get(draft.operation.id) as Match, run, shared, imported.mergeRules),
  );
  const { texts, settings, settled, errors } = soundPart(operations, shared, additions, run);
  const held = operations.filter((it) => !settled.has(it));
  const planned: Plan = {
    run,
    imported,
    texts,
    matches,
    vanished,
    skipped: additions.skipped.filter(({ id }) => wanted.has(id)),
    settled: [...settled],
    held: { operations: held, schemas: [...shared.held].sort(), errors },
    apis: settings.apis,
    schemas: { file: shared.file, isAhead: shared.isAhead, ...shared.settle(texts.get(shared.file)) },
  };
  keepRecord(planned);
  return planned;
}

function isWanted({ state, isChosen }: Match, { adds }: Run): boolean {
  if (state === 'kept' || state === 'adding') return true;
  return isChosen && (adds === 'all' || (adds === 'new' && state === 'new'));
}

/** Compiles the result, and holds back what breaks it: a tool's own changes first, then its schemas', then the API's. */
function soundPart(operations: OperationFiles[], shared: SharedFile, additions: Additions, run: Run) {
  const { workspace } = run;
  const settled = new Set(operations);
  const errors = new Map<string, Finding>();
  // Drafts have been checked, and in a new API there is nothing else.
  const isNewApi = !workspace.text(shared.file) && !operations.some(({ match }) => match.state === 'kept');
  for (let isApiHeld = false; ; ) {
    const written = [...settled].flatMap(({ files }) => files).filter(({ text }) => text !== undefined);
    const tools: Texts = new Map(written.map(({ file, text }) => [file, text as string]));
    const settings = mergeSettings(
      run,
      additions.settings,
      written.map(({ value }) => value),
      isApiHeld,
    );
    const first = [[PROJECT_FILE, settings.text] as const, [shared.file, shared.text(tools)] as const];
    const texts: Texts = new Map([...first.flatMap(([file, text]) => (text ? [[file, text] as const] : [])), ...tools]);
    const isPlain = isNewApi && [...settings.apis.keys()].every((name) => !declares(run, name));
    const found = isPlain || texts.size === 0 ? [] : workspace.errorsFrom(texts);
    if (found.length === 0) return { texts, settings, settled, errors: [...errors.values()] };

    for (const error of found) if (!errors.has(error.place.file)) errors.set(error.place.file, error);
    const faulty = found.flatMap(({ place }) => (place.file === shared.file ? String(place.path[0]) : []));
    const broken = new Set(found.map(({ place }) => place.file));
    const isCulprit = ({ file, text }: ToolFile) =>
      text !== undefined && (broken.has(file) || faulty.some((name) => shared.usedBy(file, text).has(name)));
    let hasHeldMore = shared.hold(faulty);
    if (!hasHeldMore) {
      const culprits = [...settled].filter(({ files }) => files.some(isCulprit));
      for (const culprit of culprits) settled.delete(culprit);
      hasHeldMore = culprits.length > 0 || shared.hold(causesOf(found, shared, texts, workspace));
    }
    if (!hasHeldMore && isApiHeld) {
      const { place, message } = found[0] as Finding;
      throw new SetupError(`This import would break ${place.file}, so nothing was written. ${message}`);
    }
    isApiHeld ||= !hasHeldMore;
  }
}

const declares = ({ workspace }: Run, api: string): boolean =>
  Object.hasOwn(workspace.read(PROJECT_FILE)?.value.apis ?? {}, api);

/** What was held back keeps its old entry, so that the next import tries it again. */
function keepRecord({ run, matches, settled, held, skipped, apis }: Plan): void {
  const { record, source } = run;
  const entries = new Map(settled.map(({ match, entry }) => [match.id, entry]));
  const failed = new Set([...skipped, ...held.operations.map(({ match }) => match)].map(({ id }) => id));
  const tools = toolsOf(run.workspace, run.api);
  // Of a deleted tool it is enough to know that it was imported, even if its operation has left the source.
  for (const [id, entry] of record.operation)
    if (entry.base && !tools.has(id)) record.operation.set(id, { source: entry.source, name: entry.name });
  for (const { id, former, name, state, isChosen } of matches) {
    const isGone = state === 'deleted' || (state === 'absent' && isChosen);
    const entry =
      entries.get(id) ??
      (isGone ? { source, name } : state !== 'kept' && failed.has(id) && { source, name, skipped: true });
    if (!entry) continue;
    record.operation.delete(former);
    record.operation.set(id, entry);
  }
  for (const [name, { entry }] of apis) record.api.set(apiKey(source, name), entry);
}
