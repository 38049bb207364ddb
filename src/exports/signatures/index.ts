import type { Catalog, Tool } from '../../catalog/model.js';
import { Plan } from './plan.js';
import { Printer } from './print.js';

/** Of several tools, most will not be called, so their finer details are shown only within this share of the room. */
const SHARE_FOR_DETAILS = 0.6;

/**
 * TypeScript that declares `tools` as a script sees them, in at most `maxChars` characters. Earlier tools get more of
 * the room. Whoever calls this has decided that a model may see them.
 */
export function signaturesOf(tools: readonly Tool[], catalog: Pick<Catalog, 'schemas'>, maxChars: number): string {
  const plan = new Plan(tools, catalog, maxChars);
  let best = '';
  // The whole is tried first: it can be shorter than a part, which has to say what it leaves out.
  for (let [least, most, steps] = [0, plan.steps, plan.steps]; least <= most; steps = (least + most) >> 1) {
    const text = new Printer(plan, steps).print(tools.length);
    const share = tools.length > 1 && steps > plan.essentialSteps ? SHARE_FOR_DETAILS : 1;
    if (text.length <= maxChars * share) [best, least] = [text, steps + 1];
    else most = steps - 1;
  }
  return best;
}
