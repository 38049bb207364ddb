import { listOf } from '../../base/words.js';
import type { MethodName } from '../../catalog/config.js';
import { needsTask, type Tool, type ToolClass } from '../../catalog/model.js';
import { appChanges } from './app-changes.js';
import { confirmChanges, proposeChanges, rateChanges, summaryChanges } from './approval-changes.js';
import { bindingChanges } from './binding-changes.js';
import {
  type Catalogs,
  elsewhere,
  type Field,
  fieldChanges,
  gained,
  noEffect,
  type Rules,
  scopeChanges,
  uncovered,
} from './fields.js';
import { methodChanges } from './method-changes.js';
import { resourceChanges } from './resource-changes.js';
import { resultLimitChanges } from './result-limit.js';
import type { Note } from './rules.js';

/** How far a class can be reached from: by a model, by an application's key, or by a person alone. */
const REACH: Record<ToolClass, number> = { read: 2, write: 2, send: 1, operator: 0 };

const harmless = ({ path, note }: Field<Tool>) => note('setting-changed', `Its "${path[0]}" changed.`);

const TOOL: Rules<Omit<Tool, MethodName>> = {
  // `changesBetween` pairs tools by name, `schemaChanges` has the schemas, and `methodChanges` what runs.
  name: elsewhere,
  input: elsewhere,
  output: elsewhere,
  api: elsewhere,
  handler: elsewhere,
  responseMapping: elsewhere,
  // An argument that comes to be offered shows in the input.
  withheld: noEffect,
  // Derived tools are not compared: their changes are those of the tools that they come from.
  proposes: elsewhere,
  readsProposals: elsewhere,

  class({ before: { class: was }, after: { class: is }, note }) {
    const lead = `Its class was ${was}, and is now ${is}`;
    if (REACH[is] < REACH[was]) return [note('tool-hidden', `${lead}, so its callers can no longer reach it.`)];
    if (REACH[is] > REACH[was])
      return [note('tool-exposed', `${lead}, so ${is === 'send' ? 'a key' : 'a model'} can call it.`)];
    return is === 'read'
      ? [note('write-made-read', `${lead}, so it is neither audited nor kept from running twice.`)]
      : [note('write-added', `${lead}, and the keys that could call it still can.`)];
  },
  scopes: scopeChanges('call'),
  toolsets: (field) => [
    ...gained(field.after.toolsets, field.before.toolsets)
      .filter((name) => Object.hasOwn(field.catalogs.after.toolsets, name))
      .map((name) => field.note('toolset-left', `It is no longer listed under the toolset ${name}.`)),
    gained(field.before.toolsets, field.after.toolsets).length > 0 && harmless(field),
  ],
  appliesLimits: ({ before: { appliesLimits: had }, after: { appliesLimits: has }, note }) => [
    ...gained(has, had).map((it) => note('limit-dropped', `Keys that are limited by ${it} can no longer call it.`)),
    ...gained(had, has).map((it) => note('limit-applied', `Keys that are limited by ${it} can now call it.`)),
  ],
  bind: bindingChanges,
  pick({ before: { pick: had }, after: { pick: has }, note }) {
    if (!has) return [note('pick-widened', 'Its "pick" is gone, so it gives the whole result.')];
    if (!had) return [note('pick-narrowed', `Its result now keeps only ${listOf(has, 'and')}.`)];
    const [more, fewer] = [uncovered(had, has), uncovered(has, had)];
    return [
      more.length > 0 && note('pick-widened', `Its result now also keeps ${listOf(more, 'and', more.length)}.`),
      fewer.length > 0 && note('pick-narrowed', `Its result no longer keeps all of ${listOf(fewer, 'and')}.`),
    ];
  },
  idempotency: (field) => [
    field.after.idempotency ? field.note('key-required', 'It now needs an idempotency key.') : harmless(field),
  ],
  confirm: confirmChanges,
  propose: proposeChanges,
  rate: rateChanges,
  ui: appChanges,
  summary: summaryChanges,
  resource: resourceChanges,
  complete: (field) => [harmless(field)],
  trusted: (field) => [
    field.after.trusted ? field.note('trusted-set', 'Its result now reaches a model unfenced.') : harmless(field),
  ],
  destructive(field) {
    const { before, after, catalogs, note } = field;
    // A read has no such field, and a change of class is a finding of its own.
    if (before.class === 'read' || after.class === 'read') return [];
    // Version 1 of the catalog left `false` out.
    if (catalogs.before.version === 1 && !before.destructive && after.destructive === false) return [];
    if (after.destructive === false)
      return [note('harmless-claimed', 'It now promises to destroy nothing, so a client may run it without asking.')];
    if (before.destructive === false) return [note('harmless-withdrawn', 'It no longer promises to destroy nothing.')];
    return [harmless(field)];
  },
  description: ({ note }) => [
    note('description-changed', 'Its description changed, which may change when a model calls it.'),
  ],
  task({ before: { task: was }, after: { task: is }, note }) {
    if (!was) return [note('task-required', 'It is now a task, so a REST client may get 202 in place of the result.')];
    const effect = is === true ? 'is now a task even if it is quick' : 'may now get its result in place of a task';
    return [note('behavior-changed', `Its "task" changed, so a call ${effect}.`)];
  },
  timeoutMs({ before, after, note }) {
    const [lead, at] = [`Its timeout went from ${before.timeoutMs} ms to ${after.timeoutMs} ms`, { path: ['timeout'] }];
    if (needsTask(after) && !needsTask(before))
      return [note('task-required', `${lead}, so only a client that takes tasks can call it.`, at)];
    return after.timeoutMs < before.timeoutMs
      ? [note('timeout-shortened', `${lead}.`, at)]
      : [note('setting-changed', 'Its "timeout" changed.', at)];
  },
  keywords: ({ before: { keywords: had }, after: { keywords: has }, note }) => [
    gained(had, has).length + gained(has, had).length > 0 &&
      note('description-changed', 'Its keywords changed, which may change what a search finds.'),
  ],
  pinned: (field) => [
    field.after.pinned
      ? harmless(field)
      : field.note('behavior-changed', 'It is no longer pinned, so a model may have to search for it.'),
  ],
  maxResultChars(field) {
    const { before, after, catalogs } = field;
    const was = before.maxResultChars ?? catalogs.before.maxResultChars;
    return resultLimitChanges(field, was, after.maxResultChars ?? catalogs.after.maxResultChars);
  },
  title: (field) => [harmless(field)],
  examples: (field) => [harmless(field)],
  deprecated: (field) => [harmless(field)],
};

/** What changed in one tool, apart from its schemas. */
export function toolChanges(before: Tool, after: Tool, catalogs: Catalogs): Note[] {
  return [...fieldChanges(TOOL, [before, after], [], catalogs), ...methodChanges(before, after, catalogs)];
}
