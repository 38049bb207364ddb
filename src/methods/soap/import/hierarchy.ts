import { listOf } from '../../../base/words.js';
import { ImportError } from '../../../importers/imported.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { TYPE_KEY } from '../check.js';
import type { SoapNode } from '../config.js';
import { attributeOf, type XmlElement } from '../xml.js';
import { type Declaration, type Documents, partsOf } from './documents.js';
import { documentationOf, nameOf } from './members.js';

export const isAbstract = ({ element }: Declaration): boolean =>
  /^(true|1)$/.test(attributeOf(element, 'abstract') ?? '');

/** What may stand where a type or an element is declared: its derived types, or its substitution group. */
export class Hierarchy {
  readonly #below = new Map<XmlElement, Declaration[]>();

  constructor(documents: Documents) {
    const link = (declaration: Declaration, kind: string, holder: Declaration | undefined, attribute: string) => {
      if (!holder || !attributeOf(holder.element, attribute)) return;
      try {
        const { element } = documents.find(kind, holder, attribute);
        if (!this.#below.get(element)?.push(declaration)) this.#below.set(element, [declaration]);
      } catch (error) {
        // A base that is built in, or missing, has nothing declared below it.
        if (!(error instanceof ImportError)) throw error;
      }
    };
    for (const it of documents.declarations) {
      if (it.element.name === 'element') link(it, 'element', it, 'substitutionGroup');
      if (it.element.name !== 'complexType') continue;
      const contents = partsOf(it).filter(({ element }) => element.name.endsWith('Content'));
      const derivation = contents.flatMap((part) => partsOf(part)).find(({ element }) => attributeOf(element, 'base'));
      link(it, 'type', derivation, 'base');
    }
  }

  /** `top` and all below it, without the abstract ones. */
  concrete(top: Declaration): Declaration[] {
    const all = new Map([[top.element, top]]);
    for (const element of all.keys()) for (const it of this.#below.get(element) ?? []) all.set(it.element, it);
    return [...all.values()].filter((it) => !isAbstract(it));
  }
}

/** One of the types that a value may have, as JSON and as XML. */
export interface Variant {
  type: Declaration;
  schema: SchemaObject;
  content?: SoapNode['content'];
}

/** The choice of `variants`, by a tag that only `base` itself does not need. */
export function unionOf(base: Declaration, variants: Variant[]): { schema: SchemaObject; nodes: SoapNode[] } {
  const tags = new Set<string>();
  const nodes: SoapNode[] = [];
  const anyOf = variants.map(({ type, schema, content }): SchemaObject => {
    const { namespace } = type;
    const name = nameOf(type);
    const tag = tags.has(name) ? `{${namespace}}${name}` : name;
    tags.add(tag);
    nodes.push({
      name,
      ...(namespace && { namespace }),
      as: 'type',
      from: TYPE_KEY,
      ...(tag !== name && { value: tag }),
      content,
    });
    return {
      type: 'object',
      properties: { [TYPE_KEY]: { type: 'string', const: tag, ...(type === base && { default: tag }) } },
      ...(type !== base && { required: [TYPE_KEY] }),
      allOf: [schema],
    };
  });
  const description = [documentationOf(base.element), `Its ${TYPE_KEY} is ${listOf([...tags], 'or', 20)}.`];
  return { schema: { description: description.filter(Boolean).join(' '), anyOf }, nodes };
}
