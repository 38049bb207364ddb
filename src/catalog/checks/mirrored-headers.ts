import { HEADER_NAME } from '../../base/headers.js';
import { reachableRefs, resolver } from '../../schema/references.js';
import { type SchemaObject, typesOf } from '../../schema/schema.js';
import { walkSchema } from '../../schema/walk.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { MIRROR_KEYWORD, mirroredArguments } from '../mirrored-headers.js';
import type { SchemaChecker } from './schemas.js';

/** MCP clients must drop a tool whose `x-mcp-header` breaks these rules, and do so without a word to its author. */
export function checkMirroredHeaders(
  input: SchemaObject,
  findings: Findings,
  schemas: SchemaChecker,
  root: Place,
): void {
  const honoured = new Set(mirroredArguments(input).map(({ schema }) => schema));
  const names = new Set<string>();
  const resolve = resolver(input, schemas.shared);
  for (const unit of [{ ...input, $defs: {} }, ...[...reachableRefs(input, resolve)].map(resolve)]) {
    walkSchema(unit, (node) => {
      if (!(MIRROR_KEYWORD in node)) return;
      const name = node[MIRROR_KEYWORD];
      const isPrimitive = typesOf(node)?.every((type) => ['string', 'integer', 'boolean', 'null'].includes(type));
      const fault =
        (!honoured.has(node) && 'is allowed only where "properties" alone lead to it') ||
        (!isPrimitive && 'is allowed only on a string, an integer or a boolean') ||
        ((typeof name !== 'string' || !HEADER_NAME.test(name)) && 'must be the name of an HTTP header') ||
        (names.has(String(name).toLowerCase()) && 'names a header that another argument has');
      names.add(String(name).toLowerCase());
      if (!fault) return;
      const place = within(schemas.placeOf(node) ?? root, MIRROR_KEYWORD);
      findings.report(
        'invalid-schema',
        place,
        `${MIRROR_KEYWORD} ${fault}.`,
        'MCP clients would drop this tool from their list.',
      );
    });
  }
}
