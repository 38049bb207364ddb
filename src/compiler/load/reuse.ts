// Spares a definition its parsing and its checks while nothing that they depend on has changed.
import { getOwn } from '../../base/json.js';
import type { SchemaChecker } from '../../catalog/checks/schemas.js';
import type { Finding, Findings } from '../../catalog/diagnostics.js';
import { PROJECT_FILE, type Tool } from '../../catalog/model.js';
import type { Naming } from '../../schema/bundler.js';
import { reachableRefs, SHARED } from '../../schema/references.js';
import type { Schema, Schemas } from '../../schema/schema.js';
import type { Sources } from './sources.js';

/** What checking one definition depended on, and what it gave. */
interface CheckedDefinition {
  /** The digest of each file that it read, its own included. */
  files: Record<string, string | undefined>;
  /** The shared schemas that it was the first to reach, and so named and checked. */
  defines: Naming[];
  /** The other shared schemas that it or those refer to. */
  uses: string[];
  tool: Tool;
  findings: Finding[];
}

/** The checks of a project without errors, as JSON data. */
export interface Checks {
  /** The digest of `toolc.yaml`, on which every check depends. */
  settings?: string;
  definitions: Record<string, CheckedDefinition>;
  shared: Schemas;
}

/** The names of what is as it was, with all that it refers to. */
export interface Unchanged {
  tools: Set<string>;
  schemas: Set<string>;
}

const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Is given the definitions in order, since a shared schema's name depends on those that were met before it. */
export class Reuse {
  readonly checks: Checks;
  readonly unchanged: Unchanged = { tools: new Set(), schemas: new Set() };
  readonly #last: Checks | undefined;
  /** Where each shared schema was written, by the name that it had. */
  readonly #lastKeys: Map<string, string>;

  constructor(
    private readonly sources: Sources,
    private readonly findings: Findings,
    private readonly schemas: SchemaChecker,
    last?: Checks,
  ) {
    this.checks = { settings: sources.digestOf(PROJECT_FILE), definitions: {}, shared: schemas.shared };
    this.#last = last?.settings === this.checks.settings ? last : undefined;
    const namings = Object.values(this.#last?.definitions ?? {}).flatMap(({ defines }) => defines);
    this.#lastKeys = new Map(namings.map(({ name, key }) => [name, key]));
  }

  /** The tool that a definition gave, if its own text has not changed. */
  lastTool(file: string): Tool | undefined {
    const last = this.#last?.definitions[file];
    return last && last.files[file] === this.sources.digestOf(file) ? last.tool : undefined;
  }

  /** What `check` gives, with its effects on the findings and the shared schemas. It is run only if it has to be. */
  toolOf(file: string, check: () => Tool | undefined): Tool | undefined {
    const last = this.#last?.definitions[file];
    const checked = last && this.#replay(last) ? last : this.#record(file, check);
    if (!checked) return undefined;
    this.checks.definitions[file] = checked;
    if (checked !== last && this.#last) this.#compare(checked, last);
    return checked.tool;
  }

  #replay({ files, defines, uses, tool, findings }: CheckedDefinition): boolean {
    const stands =
      Object.entries(files).every(([file, digest]) => this.sources.digestOf(file) === digest) &&
      uses.every((name) => this.unchanged.schemas.has(name)) &&
      this.schemas.adopt(defines, this.#last?.shared ?? {});
    if (!stands) return false;
    for (const finding of findings) this.findings.add(finding);
    for (const { name } of defines) this.unchanged.schemas.add(name);
    this.unchanged.tools.add(tool.name);
    return true;
  }

  #record(file: string, check: () => Tool | undefined): CheckedDefinition | undefined {
    const { sources, findings, schemas } = this;
    const [read, reported, named, used] = [sources.log, findings.log, schemas.log.namings, schemas.log.uses].map(
      (log) => log.length,
    );
    const tool = check();
    if (!tool) return undefined;
    const defines = schemas.log.namings.slice(named);
    const uses = new Set(schemas.log.uses.slice(used));
    for (const { name } of defines) uses.delete(name);
    const files = Object.fromEntries([file, ...sources.log.slice(read)].map((it) => [it, sources.digestOf(it)]));
    return { files, defines, uses: [...uses], tool, findings: findings.log.slice(reported) };
  }

  /** An edit to a file of shared schemas leaves most of them, and most of their tools, as they were. */
  #compare({ defines, uses, tool }: CheckedDefinition, last?: CheckedDefinition): void {
    const { schemas, tools } = this.unchanged;
    const { shared } = this.schemas;
    const same = defines
      .filter(
        ({ name, key }) =>
          this.#lastKeys.get(name) === key && isSameJson(shared[name], getOwn(this.#last?.shared, name)),
      )
      .map(({ name }) => ({ name, refs: [...reachableRefs(shared[name] as Schema, () => undefined)] }));
    for (const { name } of same) schemas.add(name);
    // References can form cycles, so a change is passed on until it reaches no more.
    for (let size = -1; size !== schemas.size; ) {
      size = schemas.size;
      for (const { name, refs } of same)
        if (!refs.every((ref) => schemas.has(ref.slice(SHARED.length)))) schemas.delete(name);
    }
    const reached = [...uses, ...defines.map(({ name }) => name)];
    if (reached.every((name) => schemas.has(name)) && isSameJson(tool, last?.tool)) tools.add(tool.name);
  }
}
