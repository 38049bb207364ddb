// Clients check a result with validators of their own: as draft 7 or as 2020-12, with their own formats, and with
// patterns in Unicode mode on an engine that backtracks. Where theirs and toolc's could differ, nothing is asserted.

import { mapValues } from '../../base/json.js';
import { costOf } from '../../base/regexp/cost.js';
import { toRegExp } from '../../base/regexp/syntax.js';
import { claimName } from '../../base/words.js';
import { FORMATS } from '../../schema/ajv.js';
import { LOCAL, type Resolve } from '../../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';

/** Leaving out any other keyword, or loosening what is inside one of these, lets more values by and never fewer. */
const AGREED = new Set([
  ...['title', 'description', 'default', 'examples', 'deprecated', 'readOnly', 'contentEncoding', 'contentMediaType'],
  ...['$ref', 'type', 'enum', 'const', 'allOf', 'anyOf', 'format', 'pattern', 'minLength', 'maxLength'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'items', 'prefixItems', 'minItems', 'maxItems'],
  ...['properties', 'patternProperties', 'additionalProperties', 'propertyNames', 'required'],
  // Clients drop a key named `__proto__` before they count, so there is no `minProperties`.
  'maxProperties',
]);

/** Clients compile every listed schema, and do so by recursion, which a long chain or union overflows. */
const MAX_DEFINITIONS = 60;
const MAX_BRANCHES = 100;

/** A self-contained schema that every client can compile, and that lets by at least all that `schema` does. */
export function portable(schema: SchemaObject, resolve: Resolve): SchemaObject {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const loosen = (node: Schema): Schema => {
    if (!isSchemaObject(node)) return node;
    const { $ref, ...rest } = agreed(node);
    if ($ref !== undefined && !names.has($ref) && names.size < MAX_DEFINITIONS)
      names.set($ref, claimName($ref.slice($ref.lastIndexOf('/') + 1), taken));
    const name = $ref === undefined ? undefined : names.get($ref);
    return { ...(name && { $ref: LOCAL + name }), ...mapSubschemas(rest, loosen) };
  };
  const root = loosen(schema) as SchemaObject;
  const $defs: [string, Schema][] = [];
  for (const [ref, name] of names) $defs.push([name, loosen(resolve(ref) ?? true)]);
  return $defs.length > 0 ? { ...root, $defs: Object.fromEntries($defs) } : root;
}

function agreed(written: SchemaObject): SchemaObject {
  const node: SchemaObject = Object.fromEntries(Object.entries(written).filter(([keyword]) => AGREED.has(keyword)));
  // Once its branches are loosened, a value may fit two.
  if (written.oneOf && node.anyOf) node.allOf = [...(node.allOf ?? []), { oneOf: written.oneOf }];
  else if (written.oneOf) node.anyOf = written.oneOf;
  // A client takes what every object inherits, such as `constructor`, for the result's own.
  if (node.properties) node.properties = mapValues(node.properties, (it, name) => (name in {} ? {} : it));

  const isPlain = (value: unknown) => typeof value !== 'object' || value === null;
  const hasOddKeyPattern = !Object.keys(node.patternProperties ?? {}).every(isAgreedPattern);
  const differs: Record<string, unknown> = {
    anyOf: node.anyOf && node.anyOf.length > MAX_BRANCHES,
    enum: node.enum?.length === 0 || !node.enum?.every(isPlain),
    const: !isPlain(node.const),
    format: node.format === 'url' || !FORMATS.includes(node.format as string),
    pattern: node.pattern !== undefined && !isAgreedPattern(node.pattern),
    // In draft 7 it holds for the positions too.
    items: node.prefixItems,
    patternProperties: hasOddKeyPattern,
    additionalProperties: hasOddKeyPattern,
  };
  return Object.fromEntries(Object.entries(node).filter(([keyword]) => !differs[keyword]));
}

/** Whether it is in Unicode mode's syntax, and takes linear time. */
function isAgreedPattern(pattern: string): boolean {
  return toRegExp(pattern).unicode && costOf(pattern)(100_000) < 100_000_000;
}
