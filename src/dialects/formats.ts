import { getOwn } from '../base/json.js';
import { type Dialect, PROVIDERS, type ProviderExport, rulesBySuffix } from './providers/index.js';
import type { ItemFormat } from './providers/provider.js';

export type ExportName = 'ayinbox' | ProviderExport | 'mcp';

/** The shape of a list's items, and the dialect of the schemas in them. */
export interface Format {
  item: string;
  dialect: Dialect;
  /** Asks for the provider's deferred form. `item` must be one of `DEFERRED_FORMAT_NAMES`. */
  defer?: boolean;
}

export const ITEM_FORMATS: Record<string, ItemFormat> = {
  ayinbox: {
    write: ({ name, description, schema }) => ({ name, description, input_schema: schema }),
    paths: { name: ['name'], schema: ['input_schema'] },
  },
  ...Object.fromEntries(Object.values(PROVIDERS).flatMap(({ formats }) => Object.entries(formats))),
  mcp: {
    write: ({ name, title, description, schema }) => ({ name, title, description, inputSchema: schema }),
    paths: { name: ['name'], schema: ['inputSchema'] },
  },
};

export const EXPORTS = Object.fromEntries([
  ['ayinbox', { item: 'ayinbox', dialect: 'mcp' }],
  ...Object.entries(PROVIDERS).flatMap(([name, provider]) =>
    Object.keys(provider.formats).flatMap((item) =>
      rulesBySuffix(provider).map(([suffix]) => [item + suffix, { item, dialect: name + suffix }]),
    ),
  ),
  ['mcp', { item: 'mcp', dialect: 'mcp' }],
]) as Record<ExportName, Format>;

export const EXPORT_NAMES = Object.keys(EXPORTS) as ExportName[];

const ITEM_BY_NAME = new Map(
  Object.entries(ITEM_FORMATS).flatMap(([item, { aliases = [] }]) => [item, ...aliases].map((name) => [name, item])),
);

/** What `format=` takes. */
export const FORMAT_NAMES = [...ITEM_BY_NAME.keys()];
export const STRICT_FORMAT_NAMES = Object.keys(ITEM_FORMATS).filter((name) => formatOf(name, true));
export const DEFERRED_FORMAT_NAMES = Object.keys(ITEM_FORMATS).filter((name) => ITEM_FORMATS[name]?.deferred);

export function formatOf(name: string, isStrict: boolean): Format | undefined {
  return getOwn(EXPORTS, ITEM_BY_NAME.get(name) + (isStrict ? '-strict' : ''));
}
