import type { Catalog } from '../../catalog/model.js';
import type { ServedTool } from '../../runtime/served-tool.js';
import { isRunning, type Records, recordsOf, type ToolRecord } from './records.js';

let editions = 0;

/** An organization's stored things at one revision. It never changes: a change makes another. */
export class Shelf {
  /** The project's catalog, with the stored tools that have a class and run. */
  readonly catalog: Catalog;
  /** Is the same for two shelves only if their catalogs are. */
  readonly edition: number;
  readonly #named: Map<string, ToolRecord>;

  constructor(
    project: Catalog,
    readonly revision: number,
    readonly records: Records,
    /** Gives nothing for a tool that cannot run. */
    readonly serve: (tool: ToolRecord, records: Records) => ServedTool | undefined,
  ) {
    const listed = recordsOf(records, 'tool').filter(
      ({ fields, compiled }) => fields.class && isRunning(fields) && compiled?.tool,
    );
    this.#named = new Map(listed.map((record) => [record.fields.name, record]));
    if (records.size === 0) {
      [this.catalog, this.edition] = [project, 0];
      return;
    }
    for (const { name } of project.tools) this.#named.delete(name);
    const stored = [...this.#named.values()].flatMap(({ compiled }) => compiled?.tool ?? []);
    this.edition = ++editions;
    this.catalog = {
      ...project,
      tools: [...project.tools, ...stored].sort((a, b) => (a.name < b.name ? -1 : 1)),
      toolsets: Object.assign({}, ...recordsOf(records, 'api').map((api) => api.toolsets), project.toolsets),
    };
  }

  named(name: string): ServedTool | undefined {
    const record = this.#named.get(name);
    return record && this.serve(record, this.records);
  }
}
