import { chargeGrowthTo, collectGarbageSoon, type SandboxMemory } from '../limits/sandboxes.js';
import { Engine } from './engine.js';
import type { Limit } from './limits.js';

type Fault = { thrown: string } | { limit: Limit };

/** A worker's function, which evaluates each task in a fresh sandbox. An outcome with `json` is a success. */
export function sandboxed<Task extends { growth: SandboxMemory }, Outcome extends object>(
  prelude: string,
  evaluate: (engine: Engine, task: Task) => Promise<Outcome>,
): (task: Task) => Promise<Outcome | Fault> {
  /** Kept only from a call that ended with a result. A failure may have left the instance in the middle of a function. */
  let spare: Engine | undefined;

  return async (task) => {
    chargeGrowthTo(task.growth);
    const engine = spare ?? (await Engine.create(prelude));
    spare = undefined;
    // A built-in that recurses, such as JSON.parse, can overflow the host's stack, and then the host throws.
    const outcome = await evaluate(engine, task).catch((error) => ({ thrown: String(error) }));
    if ('json' in outcome && engine.reset()) spare = engine;
    else collectGarbageSoon();
    if ('json' in outcome) return outcome;
    const thrown = 'thrown' in outcome ? outcome.thrown : '';
    if (engine.isFull || /InternalError: (out of memory|string too long)/.test(thrown)) return { limit: 'memory' };
    return /Error: (stack overflow|Maximum call stack size)/.test(thrown) ? { limit: 'stack' } : outcome;
  };
}
