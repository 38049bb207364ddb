import { hash } from 'node:crypto';
import { canonicalJson, getOwn, type Path } from '../../catalog/json.js';
import { METHODS } from '../../catalog/methods/config.js';
import { type Catalog, openCatalog, type Tool } from '../../catalog/model.js';
import { reachableRefs, resolver, type SchemaObject, SHARED } from '../../catalog/schema.js';
import { Validator } from '../../catalog/validator.js';
import { projectChanges } from './project-changes.js';
import { type ChangeClass, type ChangeCode, CLASSES, type Note, RULES } from './rules.js';
import { schemaChanges } from './schema-changes.js';
import { sufficientSets, toolChanges } from './tool-changes.js';

export interface Change {
  class: ChangeClass;
  code: ChangeCode;
  /** Missing for a change in `toolc.yaml`. */
  tool?: string;
  message: string;
  /** Where it is in the tool's definition, or in `toolc.yaml`. */
  path: Path;
  /** Arguments that were valid and no longer are, or a result that is valid and was not. */
  witness?: unknown;
  /** Names this change of this tool, for `breaking.accept` in `toolc.yaml`. */
  fingerprint: string;
  /** Whether the new catalog accepts it by that fingerprint. */
  accepted: boolean;
}

/** What changed from one catalog to another, gravest first. */
export function diff(before: Catalog, after: Catalog): Change[] {
  return changesBetween(openCatalog(before), openCatalog(after)).map(({ node, ...change }) => change);
}

/** The same, with the schema that each change is about, by which its line can be found. */
export function changesBetween(before: Catalog, after: Catalog): (Change & Pick<Note, 'node'>)[] {
  const [old, now] = [before, after].map(({ tools }) => new Map(tools.map((tool) => [tool.name, tool]))) as [
    Map<string, Tool>,
    Map<string, Tool>,
  ];
  const added = new Set(after.tools.filter(({ name }) => !old.has(name)));
  const codeOf = new Map([...before.tools, ...added].map((tool) => [tool, implementationOf(tool)]));
  const compareSchemas = schemaComparer(before, after);
  const notes: (Note & { tool?: string })[] = projectChanges(before, after);
  const about = (tool: Tool, found: Note[]) => notes.push(...found.map((note) => ({ ...note, tool: tool.name })));

  for (const tool of before.tools) {
    const renamed = now.has(tool.name)
      ? undefined
      : [...added].find((it) => codeOf.get(it) === codeOf.get(tool) || it.description === tool.description);
    const successor = now.get(tool.name) ?? renamed;
    if (renamed) added.delete(renamed);
    if (!now.has(tool.name)) about(tool, [removal(tool, renamed)]);
    // A new name must not hide what else changed, such as a class.
    if (successor)
      about(successor, [...toolChanges(tool, successor, after.toolsets), ...compareSchemas(tool, successor)]);
  }
  for (const tool of added) about(tool, [addition(tool, before)]);

  const changes = notes.map(({ code, tool, identity, ...note }) => {
    // It starts with a letter, so that YAML never reads it as a number.
    const fingerprint = `c${hash('sha256', JSON.stringify([code, tool, note.message, identity])).slice(0, 11)}`;
    return {
      class: RULES[code],
      code,
      tool,
      ...note,
      fingerprint,
      accepted: after.breaking?.accept.includes(fingerprint) ?? false,
    };
  });
  return [...new Map(changes.map((change) => [change.fingerprint, change])).values()].sort(
    (a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class),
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

function addition(tool: Tool, before: Catalog): Note {
  const isReachable = sufficientSets(tool.scopes).some((scopes) =>
    scopes.every((scope) => getOwn(before.scopes, scope)),
  );
  if (tool.class === 'write' && isReachable)
    return { code: 'write-added', path: ['name'], message: 'It is a new write tool that existing keys can reach.' };
  return { code: 'tool-added', path: ['name'], message: `It is a new ${tool.class} tool.` };
}

/** Makes the function that compares two versions of a tool's schemas. Those that are the same text cost next to nothing. */
function schemaComparer(before: Catalog, after: Catalog): (old: Tool, now: Tool) => Note[] {
  const differs = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
  const changedRefs = new Set(
    Object.keys(before.schemas)
      .filter((name) => differs(before.schemas[name], getOwn(after.schemas, name)))
      .map((name) => SHARED + name),
  );
  const usesChanged = (schema: SchemaObject) =>
    changedRefs.size > 0 &&
    [...reachableRefs(schema, resolver(schema, before.schemas))].some((ref) => changedRefs.has(ref));
  return (old, now) =>
    (['input', 'output'] as const).flatMap((side) => {
      const [a, b] = [old[side] ?? {}, now[side] ?? {}];
      if (!differs(a, b) && !usesChanged(a)) return [];
      return schemaChanges(
        side,
        new Validator(a, { shared: before.schemas }),
        new Validator(b, { shared: after.schemas }),
      );
    });
}

/** Its handler file, or its execution method with that method's settings. */
function implementationOf(tool: Tool): string {
  return tool.handler ?? canonicalJson([tool.api, ...METHODS.map((name) => tool[name])].map((it) => it ?? null));
}
