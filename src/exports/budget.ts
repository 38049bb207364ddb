import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Catalog, Tool } from '../catalog/model.js';
import { EXPORTS, type ExportName } from '../dialects/formats.js';
import { PROVIDERS } from '../dialects/providers/index.js';
import { itemOf, offersOf } from './lists.js';
import { listedTools } from './modes.js';

/** What a list of tools costs in each request to a model. */
export interface Budget {
  tokenizer: string;
  /** The export whose items, as compact JSON, were counted. */
  export: string;
  tokens: number;
  tools: { name: string; tokens: number }[];
  toolsets: { name: string; tools: number; tokens: number }[];
  /** Each provider's limit on the tools of one request. */
  limits: { provider: string; most: number; fits: boolean }[];
}

const LIMITS = Object.values(PROVIDERS)
  .flatMap(({ title, rules, strictRules }) => [
    { provider: title, most: rules.mostTools },
    { provider: `${title}, as strict tools`, most: strictRules?.budget?.tools },
  ])
  .flatMap(({ provider, most }) => (most === undefined ? [] : { provider, most }))
  .sort((a, b) => a.most - b.most);

/** A tool as an export has it. */
export interface Counted {
  name: string;
  toolsets: string[];
  /** Its item, as compact JSON. */
  json: string;
  tokens: number;
  notices: string[];
}

/** Each is counted when it is asked for. */
export function* countTools(catalog: Catalog, tools: readonly Tool[], name: ExportName): Generator<Counted> {
  for (const offer of offersOf(tools, catalog, EXPORTS[name].dialect)) {
    const json = JSON.stringify(itemOf(offer, catalog, EXPORTS[name]));
    // Text that spells one of the tokenizer's special tokens is still only text.
    const tokens = countTokens(json, { disallowedSpecial: new Set() });
    yield { name: offer.tool.name, toolsets: offer.tool.toolsets, json, tokens, notices: offer.notices };
  }
}

/** What is listed in `mode` to a credential that may call `tools`. */
export function budgetOf(catalog: Catalog, tools: readonly Tool[], mode = catalog.mode ?? 'all') {
  const counted = [...countTools(catalog, listedTools(tools, catalog, mode), 'openai')];
  return { mode, ...addUp(catalog, counted, 'openai') };
}

export function addUp(catalog: Catalog, counted: Counted[], exportName: ExportName): Budget {
  const sum = (some: typeof counted) => some.reduce((total, { tokens }) => total + tokens, 0);
  const toolsets = Object.keys(catalog.toolsets).map((name) => {
    const members = counted.filter((tool) => tool.toolsets.includes(name));
    return { name, tools: members.length, tokens: sum(members) };
  });
  return {
    tokenizer: 'o200k_base',
    export: exportName,
    tokens: sum(counted),
    tools: counted.map(({ name, tokens }) => ({ name, tokens })).sort((a, b) => b.tokens - a.tokens),
    toolsets: toolsets.filter((toolset) => toolset.tools > 0),
    limits: LIMITS.map((limit) => ({ ...limit, fits: counted.length <= limit.most })),
  };
}
