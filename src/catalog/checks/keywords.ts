import { isObject } from '../../base/json.js';
import { toRegExp } from '../../base/regexp/syntax.js';
import { nearest, show, showPath } from '../../base/words.js';
import { FORMATS, metaSchemaErrors } from '../../schema/ajv.js';
import { explain } from '../../schema/problems.js';
import { ANNOTATIONS, ASSERTIONS, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';
import { type Findings, type Place, within } from '../diagnostics.js';

const KEYWORDS = [...ASSERTIONS, ...ANNOTATIONS];

/** Keywords of other drafts and of OpenAPI 3.0. Ignoring them would quietly change what a schema accepts. */
const FOREIGN: Record<string, string> = {
  nullable: 'Add "null" to the type instead, as in type: [string, "null"].',
  additionalItems: 'Use "prefixItems" for the positions and "items" for the rest.',
  dependencies: 'Use "dependentRequired" or "dependentSchemas".',
  $dynamicRef: 'Use $ref.',
  $recursiveRef: 'Use $ref.',
};

const HABITS: Record<string, string> = {
  $ref: 'Put it in quotes, as in $ref: "#/$defs/Name". Without them, YAML reads "#" as the start of a comment.',
  type: 'The types are string, number, integer, boolean, array, object and "null" (in quotes).',
  required: 'List the required names beside "properties", as in required: [id].',
  items: 'For a tuple, use "prefixItems".',
  exclusiveMinimum: 'Give the bound itself, in place of "minimum".',
  exclusiveMaximum: 'Give the bound itself, in place of "maximum".',
};

/** Checks a schema as it was written: that it is JSON Schema 2020-12, and that each keyword will have an effect. */
export function checkKeywords(written: unknown, place: Place, findings: Findings): void {
  const problems = explain(metaSchemaErrors(written), written, { resolve: () => undefined });
  // The meta-schema refuses one slip in several ways, of which the first is the plainest.
  for (const { path, message } of new Map(problems.reverse().map((it) => [showPath(it.path), it])).values()) {
    const hint = path.map((key) => HABITS[key]).findLast((it) => typeof it === 'string');
    const text = `In this schema, ${showPath(path.slice(-2)) || 'the value'} ${message}.`;
    findings.report('invalid-schema', within(place, ...path), text, hint ?? 'Schemas are JSON Schema 2020-12.');
  }
  const visit = (schema: Schema, at: Place): Schema => {
    if (!isSchemaObject(schema)) return schema;
    checkNode(schema, at, findings);
    return mapSubschemas(schema, (child, steps) => visit(child, within(at, ...steps)));
  };
  visit(written as Schema, place);
}

function checkNode(node: SchemaObject, place: Place, findings: Findings): void {
  for (const keyword of Object.keys(node)) {
    if (ASSERTIONS.has(keyword) || ANNOTATIONS.has(keyword) || keyword.startsWith('x-')) continue;
    const at = within(place, keyword);
    if (Object.hasOwn(FOREIGN, keyword)) {
      findings.report('invalid-schema', at, `${show(keyword)} is not supported.`, FOREIGN[keyword] as string);
    } else if (keyword !== 'example' && nearest(keyword, KEYWORDS))
      findings.report('unknown-key', at, keyword, KEYWORDS);
    else findings.report('unknown-keyword', at, keyword);
  }
  if (typeof node.format === 'string' && !FORMATS.includes(node.format)) {
    findings.report('unknown-format', within(place, 'format'), node.format, FORMATS);
  }
  if (isObject(node.properties) && Object.hasOwn(node.properties, '__proto__')) {
    findings.report(
      'reserved-name',
      within(place, 'properties', '__proto__'),
      '__proto__',
      'it could not be validated',
    );
  }
  if (typeof node.pattern === 'string') checkPattern(node.pattern, within(place, 'pattern'), findings);
  for (const pattern of Object.keys(isObject(node.patternProperties) ? node.patternProperties : {})) {
    checkPattern(pattern, within(place, 'patternProperties', pattern), findings);
  }
}

function checkPattern(pattern: string, place: Place, findings: Findings): void {
  try {
    toRegExp(pattern);
  } catch (error) {
    findings.report(
      'invalid-schema',
      place,
      `${(error as Error).message}.`,
      'Patterns are JavaScript regular expressions.',
    );
  }
}
