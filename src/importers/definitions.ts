import { getOwn, type JsonObject, mapValues } from '../base/json.js';
import { shorten } from '../base/words.js';
import type { MethodChecks } from '../catalog/checks/context.js';
import { SchemaChecker } from '../catalog/checks/schemas.js';
import { checkTool } from '../catalog/checks/tool.js';
import type { Api } from '../catalog/config.js';
import { Findings } from '../catalog/diagnostics.js';
import type { Settings, ToolClass } from '../catalog/model.js';
import { mapRefs, reachableRefs, resolver, SHARED } from '../schema/references.js';
import type { Schema, Schemas } from '../schema/schema.js';
import { classify, type Guess } from './classify.js';
import type { Imported, Operation } from './imported.js';
import { nameAll, snakeCase, toolsetName } from './names.js';

export const SCHEMAS_FILE = '_schemas.yaml';
/** OpenAI refuses a longer description. */
const MAX_DESCRIPTION_LENGTH = 1024;

export interface Draft {
  operation: Operation;
  guess: Guess;
  /** As it is written to its file. */
  definition: JsonObject & { name: string };
}

/** Everything that an import adds to a project. */
export interface Additions {
  drafts: Draft[];
  /** The content of the shared file. */
  schemas: Schemas;
  settings: { apis: Record<string, Api>; scopes: Settings['scopes']; toolsets: Settings['toolsets'] };
  skipped: Imported['skipped'];
}

export interface DraftOptions {
  methods: MethodChecks;
  api: string;
  baseUrl: Api['baseUrl'];
  writes: boolean;
  /** The names of the project's other tools. */
  taken: ReadonlySet<string>;
  /** The class of each operation that has a tool already, by its id. Such a draft is checked once it is merged. */
  merging?: ReadonlyMap<string, ToolClass>;
}

export function importedAs(api: string, { id }: Pick<Operation, 'id'>): string {
  return `${api}: ${id}`;
}

/** Turns operations into definitions. One that would not pass the checks is skipped, so that the project always compiles. */
export function draftTools(imported: Imported, options: DraftOptions): Additions {
  const { api, baseUrl, writes, taken, merging } = options;
  const label = imported.title ?? api;
  const upper = snakeCase(api).toUpperCase();
  const scopeOf = (kind: ToolClass) => `${kind === 'operator' ? 'WRITE' : kind.toUpperCase()}_${upper}`;
  const settings: Additions['settings'] = {
    apis: imported.api ? { [api]: Object.assign({ baseUrl }, imported.api, { baseUrl }) } : {},
    scopes: {
      [scopeOf('read')]: { description: `Read from ${label}` },
      [scopeOf('write')]: { description: `Change things in ${label}` },
      [scopeOf('send')]: { description: `Reach people outside through ${label}`, privileged: true },
    },
    toolsets: {},
  };
  const apiOf = ({ connection }: Operation): string => {
    if (!connection) return api;
    const name = `${api}_${connection.name}`;
    settings.apis[name] = Object.assign({ baseUrl }, connection.api, { baseUrl: connection.api.baseUrl ?? baseUrl });
    return name;
  };
  const toolsetOf = (tag: string): string => {
    const name = toolsetName(tag);
    const about = (getOwn(imported.tags, tag) || tag).trim().split('\n')[0] ?? '';
    settings.toolsets[name] = getOwn(settings.toolsets, name) ?? shorten(about, 200);
    return name;
  };

  const names = nameAll(imported.operations, snakeCase(api), taken);
  const drafts = imported.operations.map((operation, index): Draft => {
    const { id, title, description, deprecated, tags = [], input, output, method } = operation;
    const settled = merging?.get(id);
    const guess: Guess = settled
      ? { class: settled, reason: 'as its file says' }
      : classify(operation, { writes, schemas: imported.schemas });
    const definition = {
      name: names[index] as string,
      title: title?.trim() || undefined,
      description: shorten(description?.trim() || title?.trim() || id, MAX_DESCRIPTION_LENGTH),
      class: guess.class,
      scopes: [scopeOf(guess.class)],
      destructive: guess.destructive,
      toolsets: tags.length > 0 ? [...new Set(tags.map(toolsetOf))] : undefined,
      deprecated: deprecated ? `${label} marks it as deprecated.` : undefined,
      imported: importedAs(api, operation),
      api: method && imported.api && apiOf(operation),
      ...method,
      bind: operation.bind,
      input: referringTo(`${SCHEMAS_FILE}#/`, input),
      output: output && referringTo(`${SCHEMAS_FILE}#/`, output),
    };
    return { operation, guess, definition: JSON.parse(JSON.stringify(definition)) };
  });

  const everySchema = mapValues(imported.schemas, (schema) => referringTo('#/', schema));
  const faults = faultsOf(
    drafts.filter(({ operation }) => !merging?.has(operation.id)),
    everySchema,
    // A file of SQL has its database in place of an API.
    { ...settings, databases: { [api]: { url: '' } } },
    options.methods,
  );
  const sound = drafts.filter((draft) => !faults.has(draft));
  const used = reachableRefs(
    { allOf: sound.flatMap(({ operation }) => [operation.input, operation.output ?? true]) },
    resolver({}, imported.schemas),
  );
  return {
    drafts: sound,
    schemas: Object.fromEntries(
      [...used]
        .sort()
        .filter((ref) => ref.startsWith(SHARED))
        .map((ref) => [ref.slice(SHARED.length), everySchema[ref.slice(SHARED.length)] as Schema]),
    ),
    settings,
    skipped: [...imported.skipped, ...[...faults].map(([{ operation }, reason]) => ({ id: operation.id, reason }))],
  };
}

function referringTo(file: string, schema: Schema): Schema {
  return mapRefs(schema, (ref) => (ref.startsWith(SHARED) ? file + ref.slice(SHARED.length) : ref));
}

function faultsOf(
  drafts: Draft[],
  schemas: Schemas,
  added: Additions['settings'] & Pick<Settings, 'databases'>,
  methods: MethodChecks,
): Map<Draft, string> {
  const findings = new Findings();
  const context = {
    findings,
    methods,
    schemas: new SchemaChecker(findings, () => ({ value: schemas })),
    settings: added as Settings,
  };
  const faults = new Map<Draft, string>();
  for (const draft of drafts) {
    const file = `${draft.definition.name}.yaml`;
    if (checkTool(draft.definition, { file, path: [] }, '', context)) continue;
    const errors = findings.all.filter(({ severity }) => severity === 'error');
    const { place, message } =
      errors.find((it) => it.place.file === file) ?? (errors.at(-1) as (typeof errors)[number]);
    faults.set(draft, `at ${place.path.join('.')}: ${message}`);
  }
  return faults;
}
