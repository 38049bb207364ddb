import type { Catalog } from '../../../catalog/model.js';
import type { ServedTool } from '../../../runtime/served-tool.js';
import { PROJECT_CATALOG_ID, type TenantTools } from '../../../server/tenants.js';
import { isRunning, type Records, recordsOf, type ToolRecord } from './records.js';

let lastCatalogId = PROJECT_CATALOG_ID;

/** An organization's stored things at one revision. It never changes: a change makes another. */
export class Snapshot implements TenantTools {
  readonly catalogId: number;
  readonly #named: Map<string, ToolRecord>;
  readonly #toolsets: Catalog['toolsets'];
  #catalog: Catalog | undefined;

  constructor(
    private readonly project: Catalog,
    readonly revision: number,
    readonly records: Records,
    /** Gives nothing for a tool that cannot run. */
    readonly serve: (tool: ToolRecord, records: Records) => ServedTool | undefined,
  ) {
    const listed = recordsOf(records, 'tool').filter(
      ({ fields, compiled }) => fields.class && isRunning(fields) && compiled?.tool,
    );
    this.#named = new Map(listed.map((record) => [record.fields.name, record]));
    if (listed.length > 0) for (const { name } of project.tools) this.#named.delete(name);
    this.#toolsets = Object.assign({}, ...recordsOf(records, 'api').map((api) => api.toolsets));
    const addsNothing = this.#named.size === 0 && Object.keys(this.#toolsets).length === 0;
    this.catalogId = addsNothing ? PROJECT_CATALOG_ID : ++lastCatalogId;
  }

  /** The project's catalog, with the stored tools that have a class and run. */
  get catalog(): Catalog {
    const { project } = this;
    if (this.catalogId === PROJECT_CATALOG_ID) return project;
    this.#catalog ??= {
      ...project,
      tools: [...project.tools, ...[...this.#named.values()].flatMap(({ compiled }) => compiled?.tool ?? [])].sort(
        (a, b) => (a.name < b.name ? -1 : 1),
      ),
      toolsets: { ...this.#toolsets, ...project.toolsets },
    };
    return this.#catalog;
  }

  named(name: string): ServedTool | undefined {
    const record = this.#named.get(name);
    return record && this.serve(record, this.records);
  }
}
