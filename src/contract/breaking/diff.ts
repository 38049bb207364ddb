import { canonicalJson, getOwn } from '../../base/json.js';
import { type Catalog, openCatalog, type Tool } from '../../catalog/model.js';
import { isDerived } from '../../catalog/proposals.js';
import { sufficientSets } from '../../catalog/scopes.js';
import { METHODS } from '../../methods/registry.js';
import { proposeAdded } from './approval-changes.js';
import type { Baseline } from './fields.js';
import { type Change, findingsOf, type ToolNote } from './findings.js';
import { projectChanges } from './project-changes.js';
import { promptChanges } from './prompt-changes.js';
import type { Note } from './rules.js';
import { schemaChanges } from './schema-changes.js';
import { toolChanges } from './tool-changes.js';

export type { Change };

/** What changed from one catalog to another, gravest first. */
export function diff(before: Catalog, after: Catalog): Change[] {
  const baseline = { ...openCatalog(before), version: before.version };
  return changesBetween(baseline, openCatalog(after)).map(({ node, ...change }) => change);
}

/** The same, with the schema that each change is about, by which its line can be found. */
export function changesBetween(before: Baseline, after: Catalog): (Change & Pick<Note, 'node'>)[] {
  // What changes in a derived tool is told of the tool that it comes from.
  const [had, has] = [before, after].map(({ tools }) => tools.filter((it) => !isDerived(it))) as [Tool[], Tool[]];
  const old = new Set(had.map(({ name }) => name));
  const now = new Map(has.map((tool) => [tool.name, tool]));
  const added = new Set(has.filter(({ name }) => !old.has(name)));
  const codeOf = new Map([...had, ...added].map((tool) => [tool, implementationOf(tool)]));
  const pairs: [Tool, Tool][] = [];
  const notes: ToolNote[] = projectChanges(before, after);

  for (const tool of had) {
    const renamed = now.has(tool.name)
      ? undefined
      : [...added].find((it) => codeOf.get(it) === codeOf.get(tool) || it.description === tool.description);
    const successor = now.get(tool.name) ?? renamed;
    if (renamed) added.delete(renamed);
    if (!now.has(tool.name)) notes.push({ ...removal(tool, renamed), tool: tool.name });
    // A new name must not hide what else changed, such as a class.
    if (successor) pairs.push([tool, successor]);
  }
  return findingsOf(
    notes.concat(
      pairs.flatMap(([was, is]) => toolChanges(was, is, { before, after }).map((it) => ({ ...it, tool: is.name }))),
      schemaChanges(pairs, { before, after }),
      promptChanges({ before, after }),
      [...added].flatMap((tool) =>
        [addition(tool, before), ...proposeAdded(tool)].map((it) => ({ ...it, tool: tool.name })),
      ),
    ),
    new Set(after.breaking?.accept),
  );
}

export function failsCheck(change: Change): boolean {
  return !change.accepted && (change.class === 'breaking' || change.class === 'exposure');
}

function removal(tool: Tool, renamed: Tool | undefined): Note {
  if (tool.deprecated)
    return { code: 'deprecated-tool-removed', path: [], message: 'It was deprecated, and is now gone.' };
  if (renamed)
    return {
      code: 'tool-renamed',
      path: [],
      message: `It seems to be called ${renamed.name} now, and its old name is unknown.`,
    };
  return { code: 'tool-removed', path: [], message: 'It is gone, without having been deprecated first.' };
}

function addition(tool: Tool, before: Baseline): Note {
  const isReachable = sufficientSets(tool.scopes).some((scopes) =>
    scopes.every((scope) => getOwn(before.scopes, scope)),
  );
  if (tool.class === 'write' && isReachable)
    return { code: 'write-added', path: ['name'], message: 'It is a new write tool that existing keys can reach.' };
  return { code: 'tool-added', path: ['name'], message: `It is a new ${tool.class} tool.` };
}

/** Its handler file, or its execution method with that method's settings. */
function implementationOf(tool: Tool): string {
  return tool.handler ?? canonicalJson([tool.api, ...METHODS.map(({ name }) => tool[name])].map((it) => it ?? null));
}
