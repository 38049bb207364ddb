import { type JsonObject, valueAt } from '../base/json.js';
import type { Schemas } from '../schema/schema.js';
import { argumentNames, type Tool } from './model.js';
import { asText, Templates } from './templates.js';

export interface SummaryPart {
  text: string;
  /** It is a caller's text, which a page sets off from the project's own. */
  isValue: boolean;
}

/** A tool's `summary` for one call. `input` holds the bound arguments too. */
export function summaryParts(tool: Tool, input: JsonObject, shared: Schemas): SummaryPart[] | undefined {
  if (tool.summary === undefined) return undefined;
  return new Templates(argumentNames(tool, shared), () => {})
    .text(tool.summary, [])
    .map((part) =>
      typeof part === 'string' ? { text: part, isValue: false } : { text: asText(valueAt(input, part)), isValue: true },
    );
}

export function summaryOf(tool: Tool, input: JsonObject, shared: Schemas): string | undefined {
  return summaryParts(tool, input, shared)
    ?.map(({ text }) => text)
    .join('');
}
