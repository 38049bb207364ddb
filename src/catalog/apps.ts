/** The origins that a page may reach, under the names that MCP Apps gives them. */
export type AppCsp = Partial<Record<(typeof CSP_LISTS)[number], string[]>>;

export const CSP_LISTS = ['connectDomains', 'resourceDomains', 'frameDomains'] as const;

/** A page that a host shows with a tool's result. */
export interface App {
  uri: string;
  /** Its path from the project's root, and its key in the catalog's `pages`. */
  page: string;
  /** The other tools whose results it reads. */
  calls?: string[];
  csp?: AppCsp;
  permissions?: string[];
  domain?: string;
  prefersBorder?: boolean;
}

/** The key of a result's `_meta` that holds it as data. Hosts give `_meta` to an app, and keep it from the model. */
export const APP_RESULT = 'toolc/result';
