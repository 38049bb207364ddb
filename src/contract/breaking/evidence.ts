import { isSchemaObject, type SchemaObject } from '../../schema/schema.js';
import type { Gap } from './gap.js';
import { type Inclusion, TOO_COMPLEX } from './inclusion.js';
import { nearestFirst } from './places.js';
import type { SchemaPair } from './versions.js';

/** Of the tools that have one gap, so many are searched for a witness. */
const MAX_SEARCHED = 3;

/** A gap in one tool's schema. */
export interface Lead extends Gap {
  site?: string;
  witness?: { value: unknown };
  /** Whether a witness shows it, in this tool or in another that has the same schema. */
  isShown?: boolean;
  search(): Lead['witness'];
}

/** Where the old schema takes what the new one may not (`kept`), or the other way round (`confined`). */
export function leadsOf(pair: SchemaPair, claim: 'kept' | 'confined'): { leads: Lead[]; isPartial: boolean } {
  const inclusion = pair.versions[claim];
  const [inner, outer] = claim === 'kept' ? [pair.before, pair.after] : [pair.after, pair.before];
  const gaps = inclusion.gaps(inner, outer);
  const leads = gaps
    .filter(({ demand }) => demand !== TOO_COMPLEX)
    .map((gap) => {
      const isOfKey = ['required', 'key', 'claimed'].includes(gap.kind);
      const node = isOfKey ? gap.demanding : target(gap.demanding, inclusion);
      const facts = [claim, gap.kind, gap.demand, gap.identity, isOfKey && gap.path.at(-1)];
      return {
        ...gap,
        site: pair.versions.siteOf(pair, node, facts),
        search: () => inclusion.witness(gap, inner, outer),
      };
    });
  return { leads, isPartial: leads.length < gaps.length || (inclusion.isSpent && gaps.length > 0) };
}

function target(node: SchemaObject | undefined, { outer }: Inclusion): SchemaObject | undefined {
  const referred = node?.$ref === undefined ? undefined : outer.validator.resolve(node.$ref);
  return isSchemaObject(referred) ? referred : node;
}

/** Looks for witnesses, once for each site. What is sure in one tool is sure in all that have the same schema. */
export function findWitnesses(leads: Lead[]): void {
  const bySite = new Map<string | Lead, Lead[]>();
  for (const lead of nearestFirst(leads)) {
    const group = bySite.get(lead.site ?? lead) ?? [];
    bySite.set(lead.site ?? lead, group);
    group.push(lead);
  }
  for (const group of bySite.values()) {
    const isShown = group.slice(0, MAX_SEARCHED).some((lead) => (lead.witness = lead.search()));
    const isUnsure = group.every((lead) => lead.isUnsure);
    for (const lead of group) Object.assign(lead, { isShown, isUnsure });
  }
}
