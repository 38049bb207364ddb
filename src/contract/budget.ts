import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Catalog, Tool } from '../catalog/model.js';
import { EXPORTS, exportTools } from '../dialects/exports.js';
import { DIALECTS } from '../dialects/providers/index.js';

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

const LIMITS = {
  OpenAI: DIALECTS.openai.mostTools,
  Gemini: DIALECTS.gemini.mostTools,
  'Anthropic, as strict tools': DIALECTS['anthropic-strict'].budget?.tools,
};

export function budgetOf(catalog: Catalog, tools: readonly Tool[]): Budget {
  // Text that spells one of the tokenizer's special tokens is still only text.
  const counts = Array.from(exportTools(tools, catalog, EXPORTS.openai), (item) =>
    countTokens(JSON.stringify(item), { disallowedSpecial: new Set() }),
  );
  const counted = tools.map(({ name, toolsets }, index) => ({ name, toolsets, tokens: counts[index] as number }));
  const sum = (some: typeof counted) => some.reduce((total, { tokens }) => total + tokens, 0);
  const toolsets = Object.keys(catalog.toolsets).map((name) => {
    const members = counted.filter((tool) => tool.toolsets.includes(name));
    return { name, tools: members.length, tokens: sum(members) };
  });
  return {
    tokenizer: 'o200k_base',
    export: 'openai',
    tokens: sum(counted),
    tools: counted.map(({ name, tokens }) => ({ name, tokens })).sort((a, b) => b.tokens - a.tokens),
    toolsets: toolsets.filter((toolset) => toolset.tools > 0),
    limits: Object.entries(LIMITS).map(([provider, most = Number.POSITIVE_INFINITY]) => ({
      provider,
      most,
      fits: tools.length <= most,
    })),
  };
}
