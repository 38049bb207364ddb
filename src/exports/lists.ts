import { getOwn } from '../base/json.js';
import { atOnce, type Steps } from '../base/steps.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { shownInput } from '../dialects/abbreviate.js';
import { type Format, ITEM_FORMATS } from '../dialects/formats.js';
import { DIALECTS, type Dialect } from '../dialects/providers/index.js';
import type { ItemFormat, WrittenTool } from '../dialects/providers/provider.js';
import { usageOf } from '../dialects/rules/measure.js';
import type { StrictLimits } from '../dialects/rules/rules.js';
import { Source } from '../dialects/source.js';
import { withIdempotencyKey } from '../dialects/wire/idempotency-key.js';
import { type DialectWire, notStrict, relaxed, wireOf } from '../dialects/wire/index.js';
import { descriptionOf } from './description.js';
import { mcpInput } from './mcp/inline.js';
import { mcpOutput } from './mcp/output.js';

/** A tool as one request shows it to a provider. */
export interface Offer extends DialectWire {
  tool: Tool;
}

const isStrict = (offer: Offer): boolean => DIALECTS[offer.dialect].strict === true;

/** `tools` in a provider's own shape, each made when it is asked for. Whoever calls this has decided that a model may see them. */
export function* exportTools(tools: readonly Tool[], catalog: Catalog, format: Format): Generator<object> {
  if (format.defer) yield* atOnce(deferredInSteps(tools, catalog, format));
  else for (const offer of offersOf(tools, catalog, format.dialect)) yield itemOf(offer, catalog, format);
}

/** The JSON array of `exportTools`, with a step for each tool however the list groups them. */
export function* listInSteps(tools: readonly Tool[], catalog: Catalog, format: Format): Steps<string> {
  const items = format.defer ? yield* deferredInSteps(tools, catalog, format) : exportTools(tools, catalog, format);
  const texts: string[] = [];
  for (const item of items) yield texts.push(JSON.stringify(item));
  return `[${texts.join()}]`;
}

function* deferredInSteps(tools: readonly Tool[], catalog: Catalog, format: Format): Steps<object[]> {
  const { searchTool, group } = (ITEM_FORMATS[format.item] as Required<ItemFormat>).deferred;
  const written: WrittenTool[] = [];
  for (const offer of offersOf(tools, catalog, format.dialect)) {
    const [name] = offer.tool.toolsets;
    const toolset = name === undefined ? undefined : { name, description: getOwn(catalog.toolsets, name) };
    yield written.push({ name: offer.tool.name, item: itemOf(offer, catalog, format), toolset });
  }
  const items = group?.(written) ?? written.map(({ item }) => item);
  // OpenAI refuses a search tool that has nothing to find.
  return tools.some((tool) => !tool.pinned) ? [searchTool, ...items] : items;
}

export function itemOf(offer: Offer, catalog: Catalog, { item, defer }: Format): object {
  const { tool } = offer;
  const { write } = ITEM_FORMATS[item] as ItemFormat;
  const listed = {
    name: tool.name,
    title: tool.title,
    description: descriptionOf(tool),
    isStrict: isStrict(offer),
    ...(defer && {
      isDeferred: !tool.pinned,
      examples: tool.examples?.map(({ input }) => offer.encode(input as never)),
    }),
  };
  if (item !== 'mcp') return write({ ...listed, schema: offer.schema });
  return {
    ...write({ ...listed, schema: mcpInput(offer.schema) }),
    outputSchema: mcpOutput(tool, catalog)?.schema,
    annotations: {
      readOnlyHint: tool.class === 'read',
      destructiveHint: tool.class !== 'read' && tool.destructive !== false,
    },
    ...(tool.ui && { _meta: { ui: { resourceUri: tool.ui.uri } } }),
  };
}

/** Where one request has a budget for strict tools, they are strict in turn while it lasts, and the rest are not. */
export function* offersOf(
  tools: readonly Tool[],
  catalog: Catalog,
  dialect: Dialect,
  makeOffer = offerOf,
): Generator<Offer> {
  const { budget } = DIALECTS[dialect];
  const left = budget && { ...budget };
  const parts: (keyof StrictLimits)[] = ['tools', 'optionals', 'unions'];
  function withinBudget(tool: Tool): Offer {
    const offer = makeOffer(tool, catalog, left?.tools === 0 ? relaxed(dialect) : dialect);
    const usage = left && isStrict(offer) ? usageOf(offer.schema) : undefined;
    if (!left || (!usage && left.tools > 0)) return offer;
    if (usage && parts.every((part) => usage[part] <= left[part])) {
      for (const part of parts) left[part] -= usage[part];
      return offer;
    }
    return notStrict(makeOffer(tool, catalog, relaxed(dialect)), "the request's budget is spent");
  }
  for (const tool of tools) yield withinBudget(tool);
}

export function offerOf(tool: Tool, catalog: Catalog, dialect: Dialect): Offer {
  const wire = wireOf(new Source(shownInput(tool.input, catalog.schemas)), dialect);
  return {
    ...wire,
    tool,
    schema: tool.class === 'read' ? wire.schema : withIdempotencyKey(wire.schema, DIALECTS[wire.dialect]),
  };
}

export { EXPORTS, type Format } from '../dialects/formats.js';
