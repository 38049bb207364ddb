import { setOwn } from '../../../base/json.js';
import { ImportError } from '../../../importers/imported.js';
import type { SchemaObject, Schemas } from '../../../schema/schema.js';
import type { SoapNode } from '../config.js';
import { attributeOf, childrenOf, textIn, type XmlElement } from '../xml.js';
import type { Declaration } from './documents.js';

export interface Member {
  node: SoapNode & { from: string };
  schema: SchemaObject;
  isRequired: boolean;
}

/** How often the groups around an element let it occur. */
export interface Occurrence {
  isOptional?: boolean;
  isRepeated?: boolean;
}

export function objectOf(members: Member[]): SchemaObject {
  const properties: Schemas = {};
  for (const { node, schema } of members) {
    if (Object.hasOwn(properties, node.from)) throw new ImportError(`${node.from} stands twice in one element`);
    setOwn<unknown>(properties, node.from, schema);
  }
  const required = members.filter((it) => it.isRequired).map((it) => it.node.from);
  return { type: 'object', properties, ...(required.length > 0 && { required }) };
}

export function documentationOf(element: XmlElement): string | undefined {
  const [holder = element] = childrenOf(element, 'annotation');
  return textIn(childrenOf(holder, 'documentation')[0]).trim().replace(/\s+/g, ' ') || undefined;
}

export const nameOf = ({ element }: Declaration) => attributeOf(element, 'name') ?? '';

export function occurrenceOf(element: XmlElement, outer: Occurrence): Occurrence {
  return {
    isOptional: outer.isOptional || attributeOf(element, 'minOccurs') === '0',
    isRepeated: outer.isRepeated || (attributeOf(element, 'maxOccurs') ?? '1') !== '1',
  };
}
