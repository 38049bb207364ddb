// Classes the tools that a project has, by what a person has left of them.
import { isObject } from '../../base/json.js';
import type { Catalog, ToolClass } from '../../catalog/model.js';
import { classify, type Guess } from '../../importers/classify.js';
import type { Operation } from '../../importers/imported.js';
import type { Plan } from '../../importers/merge/plan.js';

export interface TooOpen {
  name: string;
  class: ToolClass;
  guess: Guess;
  operation: Operation;
}

const isHeldBack = (guess: Guess, own: ToolClass) => guess.class !== own && guess.class !== 'read';

/** The tools that reach further than the rules would let them, even with `--writes`. */
export function tooOpen({ settled, held, imported: { schemas } }: Plan): TooOpen[] {
  return [...settled, ...held.operations].flatMap(({ draft: { operation }, match }) =>
    match.tools.flatMap(({ value }) => {
      const own = value.class as ToolClass;
      if (own !== 'read' && own !== 'write') return [];
      const [pick, offer] = [value.pick, value.offer].map((it) => (Array.isArray(it) ? it.map(String) : undefined));
      const sent = offer && [...offer, ...Object.keys(isObject(value.bind) ? value.bind : {})];
      const properties = Object.entries(operation.input.properties ?? {}).filter(([name]) => sent?.includes(name));
      const input = sent ? { ...operation.input, properties: Object.fromEntries(properties) } : operation.input;
      const guess = classify({ ...operation, input }, { writes: true, schemas, pick });
      return isHeldBack(guess, own) ? [{ name: String(value.name), class: own, guess, operation }] : [];
    }),
  );
}

/** Whether an update is what makes a tool too open, as by a secret in its result. What a person has reviewed is not. */
export function isOpenedBy({ name, class: own, operation }: TooOpen, before: Catalog, after: Catalog): boolean {
  const [was, is] = [before, after].map(({ tools, schemas }) => {
    const tool = tools.find((it) => it.name === name);
    const evidence = { ...operation.evidence, reply: undefined };
    return (
      tool && classify({ ...operation, evidence, input: tool.input, output: tool.output }, { writes: true, schemas })
    );
  });
  return is !== undefined && isHeldBack(is, own) && is.reason !== was?.reason;
}
