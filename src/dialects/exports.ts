import type { Catalog, ExportName, Tool } from '../catalog/model.js';
import { shownInput } from './abbreviate.js';
import { descriptionOf } from './description.js';
import { mcpInput } from './mcp/inline.js';
import { mcpOutput } from './mcp/output.js';
import { DIALECTS, type Dialect } from './providers/index.js';
import { usageOf } from './providers/measure.js';
import type { StrictLimits } from './providers/rules.js';
import { Source } from './source.js';
import { withIdempotencyKey } from './wire/idempotency-key.js';
import { type DialectWire, notStrict, relaxed, wireOf } from './wire/index.js';

/** A tool as one request shows it to a provider. */
export interface Offer extends DialectWire {
  tool: Tool;
}

type Item = (offer: Offer, catalog: Catalog) => object;

const named = ({ tool }: Offer) => ({ name: tool.name, description: descriptionOf(tool) });
const isStrict = (offer: Offer): boolean => DIALECTS[offer.dialect].strict === true;

const ITEMS = {
  ayinbox: (offer) => ({ ...named(offer), input_schema: offer.schema }),
  openai: (offer) => ({
    type: 'function',
    function: { ...named(offer), parameters: offer.schema, strict: isStrict(offer) || undefined },
  }),
  // Here a tool that does not say is taken to be strict.
  'openai-responses': (offer) => ({
    type: 'function',
    ...named(offer),
    parameters: offer.schema,
    strict: isStrict(offer),
  }),
  anthropic: (offer) => ({ ...named(offer), input_schema: offer.schema, strict: isStrict(offer) || undefined }),
  gemini: (offer) => ({ ...named(offer), parametersJsonSchema: offer.schema }),
  mcp: ({ tool, schema }, catalog) => ({
    name: tool.name,
    title: tool.title,
    description: descriptionOf(tool),
    inputSchema: mcpInput(schema),
    outputSchema: mcpOutput(tool, catalog)?.schema,
    annotations: {
      readOnlyHint: tool.class === 'read',
      destructiveHint: tool.class !== 'read' && tool.destructive !== false,
    },
  }),
} satisfies Record<string, Item>;

/** The shape of a list's items, and the dialect of the schemas in them. */
export interface Format {
  item: keyof typeof ITEMS;
  dialect: Dialect;
}

export const EXPORTS: Record<ExportName, Format> = {
  ayinbox: { item: 'ayinbox', dialect: 'mcp' },
  openai: { item: 'openai', dialect: 'openai' },
  'openai-strict': { item: 'openai', dialect: 'openai-strict' },
  'openai-responses': { item: 'openai-responses', dialect: 'openai' },
  'openai-responses-strict': { item: 'openai-responses', dialect: 'openai-strict' },
  anthropic: { item: 'anthropic', dialect: 'anthropic' },
  'anthropic-strict': { item: 'anthropic', dialect: 'anthropic-strict' },
  gemini: { item: 'gemini', dialect: 'gemini' },
  mcp: { item: 'mcp', dialect: 'mcp' },
};

/** `tools` in a provider's own shape, each made when it is asked for. Whoever calls this has decided that a model may see them. */
export function* exportTools(tools: readonly Tool[], catalog: Catalog, format: Format): Generator<object> {
  for (const offer of offersOf(tools, catalog, format.dialect)) yield itemOf(offer, catalog, format);
}

export function itemOf(offer: Offer, catalog: Catalog, { item }: Format): object {
  return ITEMS[item](offer, catalog);
}

/** Where one request has a budget for strict tools, they are strict in turn while it lasts, and the rest are not. */
export function* offersOf(tools: readonly Tool[], catalog: Catalog, dialect: Dialect): Generator<Offer> {
  const { budget } = DIALECTS[dialect];
  const left = budget && { ...budget };
  const parts: (keyof StrictLimits)[] = ['tools', 'optionals', 'unions'];
  function withinBudget(tool: Tool): Offer {
    const offer = offerOf(tool, catalog, left?.tools === 0 ? relaxed(dialect) : dialect);
    const usage = left && isStrict(offer) ? usageOf(offer.schema) : undefined;
    if (!left || (!usage && left.tools > 0)) return offer;
    if (usage && parts.every((part) => usage[part] <= left[part])) {
      for (const part of parts) left[part] -= usage[part];
      return offer;
    }
    return notStrict(offerOf(tool, catalog, relaxed(dialect)), "the request's budget is spent");
  }
  for (const tool of tools) yield withinBudget(tool);
}

function offerOf(tool: Tool, catalog: Catalog, dialect: Dialect): Offer {
  const wire = wireOf(new Source(shownInput(tool.input, catalog.schemas)), dialect);
  return {
    ...wire,
    tool,
    schema: tool.class === 'read' ? wire.schema : withIdempotencyKey(wire.schema, DIALECTS[wire.dialect]),
  };
}
