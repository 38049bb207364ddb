import { ANTHROPIC, ANTHROPIC_STRICT } from './anthropic.js';
import { GEMINI } from './gemini.js';
import { OPENAI, OPENAI_STRICT } from './openai.js';
import type { Rules } from './rules.js';

export type Dialect = 'openai' | 'openai-strict' | 'anthropic' | 'anthropic-strict' | 'gemini' | 'mcp';

export const DIALECTS: Record<Dialect, Rules> = {
  openai: OPENAI,
  'openai-strict': OPENAI_STRICT,
  anthropic: ANTHROPIC,
  'anthropic-strict': ANTHROPIC_STRICT,
  gemini: GEMINI,
  mcp: {},
};

export function refusesKey(rules: Rules, key: string): boolean {
  return rules.key?.test(key) === false;
}
