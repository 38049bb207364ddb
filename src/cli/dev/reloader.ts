import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildFailure, formatMessages, transform } from 'esbuild';
import { count } from '../../base/words.js';
import { filesOnDisk } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';
import type { Sources } from '../../compiler/load/sources.js';
import { printDiagnostics } from '../report.js';
import type { Servers } from './servers.js';

export const CODE = /\.[cm]?[jt]sx?$/;

/** Takes the project as it is on disk, and has it served if it is sound. */
export class Reloader {
  /** The definitions and schemas that were last read. */
  sources: Sources['all'] = new Map();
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
    const tools = await this.#serve().catch((error: Error) => console.error(`toolc: ${error.message}`));
    if (tools === undefined)
      console.error(isFirst ? 'Nothing is served until that is mended.' : 'Still serving the last good state.');
    else if (!isFirst)
      console.error(`Reloaded ${count(tools, 'tool')} in ${Math.round(performance.now() - began)} ms.`);
    return tools !== undefined;
  }

  async #serve(): Promise<number | undefined> {
    const { root } = this;
    const { catalog, findings, sources } = await loadProject(filesOnDisk(root), this.sources);
    this.sources = sources.all;
    printDiagnostics(sources.diagnose(findings.all), { root, command: 'dev', format: 'text' });
    await Promise.all([...this.#unparsed].map((file) => this.#parse(file)));
    return catalog && this.#unparsed.size === 0 && (await this.servers.serve(catalog))
      ? catalog.tools.length
      : undefined;
  }

  async #parse(file: string): Promise<void> {
    const text = await readFile(join(this.root, file), 'utf8').catch(() => '');
    try {
      await transform(text, { loader: file.endsWith('x') ? 'tsx' : 'ts', sourcefile: file });
      this.#unparsed.delete(file);
    } catch (error) {
      process.stdout.write((await formatMessages((error as BuildFailure).errors, { kind: 'error' })).join(''));
    }
  }
}
