import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { show } from '../../base/words.js';
import type { MethodChecks } from '../../catalog/checks/context.js';
import { type Finding, Findings } from '../../catalog/diagnostics.js';
import { DEFINITION_EXTENSIONS, filesOnDisk, type ProjectFiles, toolFiles } from '../../compiler/load/files.js';
import { loadProjectWith, type Project } from '../../compiler/load/project.js';
import { parseYaml } from '../../compiler/load/yaml.js';
import { removeStaleDrafts } from '../../compiler/stale-drafts.js';
import { writeAll } from '../../compiler/write.js';
import type { Plan } from '../../importers/merge/plan.js';
import {
  formatRecord,
  type ImportRecord,
  markUnfinished,
  parseRecord,
  RECORD_FILE,
} from '../../importers/merge/record.js';
import type { Existing, Texts, Workspace } from '../../importers/merge/workspace.js';
import { loadChecks } from '../../methods/check.js';
import { METHODS } from '../../methods/registry.js';

const recordFile = (api: string) => `tools/${api}/${RECORD_FILE}`;

/** A project whose changes are kept in memory until every source has been read and merged. */
export class StagedProject implements Workspace {
  readonly #disk: ProjectFiles;
  readonly #listed: string[];
  readonly #staged: Texts = new Map();
  readonly #texts = new Map<string, string | undefined>();
  readonly #parsed = new Map<string, Existing>();
  readonly #records = new Map<string, ImportRecord>();
  readonly #adding = new Map<string, string[]>();
  #lastCompiled: Project | undefined;
  methods!: MethodChecks;

  private constructor(readonly root: string) {
    this.#disk = filesOnDisk(root);
    this.#listed = this.#disk.list();
  }

  /** Given the one kind of source that will be imported, it loads only the checks that this and the project's tools need. */
  static async open(root: string, kind?: string): Promise<StagedProject> {
    const project = new StagedProject(root);
    const method = METHODS.find(({ importKind }) => kind && importKind === kind);
    project.methods = await loadChecks(method && [{ [method.name]: {} }, ...project.tools().map(({ value }) => value)]);
    return project;
  }

  files(): string[] {
    return this.#with(new Map())
      .list()
      .filter((file) => DEFINITION_EXTENSIONS.some((extension) => file.toLowerCase().endsWith(extension)));
  }

  tools(except?: Set<string>): Existing[] {
    return toolFiles(this.#with(new Map()), DEFINITION_EXTENSIONS)
      .filter((file) => !except?.has(file))
      .map((file) => this.read(file) as Existing);
  }

  text(file: string): string | undefined {
    if (!this.#texts.has(file)) {
      const bytes = existsSync(join(this.root, file)) ? this.#disk.read(file) : undefined;
      this.#texts.set(file, bytes && new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
    }
    return this.#staged.get(file) ?? this.#texts.get(file);
  }

  read(file: string): Existing | undefined {
    const text = this.text(file);
    if (text === undefined) return undefined;
    if (this.#parsed.get(file)?.text !== text) {
      const findings = new Findings();
      const value = parseYaml(text.replace(/^\uFEFF/, ''), file, findings)?.value;
      // Bytes that are not UTF-8 would not be written back as they were.
      const isIntact =
        !text.includes('\uFFFD') || this.#staged.has(file) || Buffer.from(text).equals(this.#disk.read(file));
      if (findings.errors > 0 || !isObject(value) || !isIntact)
        throw new SetupError(
          `${show(file)} cannot be read, so importing could overwrite it. Run "toolc check" and mend it first.`,
        );
      this.#parsed.set(file, { file, text, value });
    }
    return this.#parsed.get(file);
  }

  record(api: string): ImportRecord {
    const record = this.#records.get(api) ?? parseRecord(this.text(recordFile(api)), recordFile(api));
    this.#records.set(api, record);
    return record;
  }

  compile(texts: Texts = new Map()): Project {
    this.#lastCompiled = loadProjectWith(this.methods, this.#with(texts), this.#lastCompiled?.sources.all);
    return this.#lastCompiled;
  }

  errorsFrom(texts: Texts): Finding[] {
    const errorsOf = ({ findings }: Project) => findings.all.filter(({ severity }) => severity === 'error');
    const keyOf = ({ place, code, message }: Finding) => JSON.stringify([place.file, code, message]);
    const after = errorsOf(this.compile(texts));
    const before = new Set(after.length > 0 ? errorsOf(this.compile()).map(keyOf) : []);
    return after.filter((error) => !before.has(keyOf(error)));
  }

  stage({ texts, settled, run: { api } }: Plan): void {
    for (const [file, text] of texts) this.#staged.set(file, text);
    const added = settled.filter(({ match }) => match.state !== 'kept').map(({ match }) => match.id);
    this.#adding.set(api, [...(this.#adding.get(api) ?? []), ...added]);
  }

  /** The records come last: one that is behind its files only makes the next import find that both sides agree. */
  write(): void {
    removeStaleDrafts(this.root);
    const adding = [...this.#adding].filter(([, ids]) => ids.length > 0);
    writeAll(
      this.root,
      new Map(adding.map(([api, ids]) => [recordFile(api), markUnfinished(this.text(recordFile(api)), ids)])),
    );
    const records = [...this.#adding.keys()]
      .map((api) => [recordFile(api), formatRecord(this.record(api))] as const)
      .filter(([file, text]) => text !== this.text(file)?.replaceAll('\r\n', '\n'));
    writeAll(this.root, new Map([...this.#staged, ...records]));
  }

  #with(texts: Texts): ProjectFiles {
    const changed = new Map([...this.#staged, ...texts]);
    return {
      list: () => [...new Set([...this.#listed, ...[...changed.keys()].filter((file) => file.startsWith('tools/'))])],
      size: (file) => (changed.has(file) ? Buffer.byteLength(changed.get(file) as string) : this.#disk.size(file)),
      read: (file) => (changed.has(file) ? Buffer.from(changed.get(file) as string) : this.#disk.read(file)),
    };
  }
}
