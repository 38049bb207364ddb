import type { Ajv2020 } from 'ajv/dist/2020.js';
import { reachableRefs, type Schema } from './schema.js';

const refsIn = (schema: Schema): string[] => [...reachableRefs(schema, () => undefined)].reverse();

/**
 * Compiles what `schema` refers to, innermost first. Ajv would do so by recursion, which overflows the stack on a chain
 * of some 200 references. One that waits here is marked as being compiled, so a cycle back to it is linked lazily.
 */
export function compileTargets(ajv: Ajv2020, schema: Schema): void {
  const stack = refsIn(schema).map((id) => ({ id, isEntered: false }));
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { id, isEntered } = next;
    const target = ajv.schemas[id];
    if (!target || target.validate) continue;
    if (isEntered) {
      ajv._compilations.delete(target);
      ajv.getSchema(id);
    } else if (!ajv._compilations.has(target)) {
      ajv._compilations.add(target);
      stack.push({ id, isEntered: true });
      for (const inner of refsIn(target.schema as Schema)) stack.push({ id: inner, isEntered: false });
    }
  }
}
