import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildFailure, formatMessages, transform } from 'esbuild';
import { count } from '../../base/words.js';
import { filesOnDisk } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';
import type { Checks } from '../../compiler/load/reuse.js';
import type { Sources } from '../../compiler/load/sources.js';
import { asText, printDiagnostics } from '../report.js';
import type { Servers } from './servers.js';

export const CODE = /\.[cm]?[jt]sx?$/;

/** Takes the project as it is on disk, and has it served if it is sound. */
export class Reloader {
  /** The definitions and schemas that were last read. */
  sources: Sources['all'] = new Map();
  /** Of the last state without errors. */
  #checks: Checks | undefined;
  /** Code that has been saved, until it parses. */
  readonly #unparsed = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly servers: Servers,
  ) {}

  /** Gives whether the project is now served as it is. It never rejects: a file can be in any state in the middle of a save. */
  async reload(saved: Iterable<string>): Promise<boolean> {
    const began = performance.now();
    const isFirst = !this.servers.url;
    for (const file of saved) if (CODE.test(file)) this.#unparsed.add(file);
    const { tools, problems } = await this.#serve().catch((error: Error) => {
      console.error(`toolc: ${error.message}`);
      return { tools: undefined, problems: [error.message] };
    });
    this.servers.problems = problems;
    if (tools === undefined)
      console.error(isFirst ? 'Nothing is served until that is mended.' : 'Still serving the last good state.');
    else if (!isFirst)
      console.error(`Reloaded ${count(tools, 'tool')} in ${Math.round(performance.now() - began)} ms.`);
    return tools !== undefined;
  }

  /** Gives how many tools are now served, or else what is wrong. */
  async #serve(): Promise<{ tools?: number; problems: string[] }> {
    const { root } = this;
    const earlier = { sources: this.sources, checks: this.#checks };
    const { catalog, findings, sources, checks } = await loadProject(filesOnDisk(root), earlier);
    if (catalog) this.#checks = checks;
    this.sources = sources.all;
    const diagnostics = sources.diagnose(findings.all);
    printDiagnostics(diagnostics, { root, command: 'dev', format: 'text' });
    const ofCode = (await Promise.all([...this.#unparsed].map((file) => this.#parse(file)))).flat();
    if (!catalog || ofCode.length > 0)
      return { problems: [...diagnostics.filter(({ severity }) => severity === 'error').map(asText), ...ofCode] };
    const problem = await this.servers.serve(catalog);
    return problem === undefined ? { tools: catalog.tools.length, problems: [] } : { problems: [problem] };
  }

  /** Prints the file's syntax errors, and gives them. */
  async #parse(file: string): Promise<string[]> {
    const text = await readFile(join(this.root, file), 'utf8').catch(() => '');
    try {
      await transform(text, { loader: file.endsWith('x') ? 'tsx' : 'ts', sourcefile: file });
      this.#unparsed.delete(file);
      return [];
    } catch (error) {
      const messages = await formatMessages((error as BuildFailure).errors, { kind: 'error' });
      process.stdout.write(messages.join(''));
      return messages.map((it) => it.trimEnd());
    }
  }
}
