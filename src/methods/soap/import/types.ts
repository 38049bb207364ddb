import { setOwn } from '../../../base/json.js';
import { claimName } from '../../../base/words.js';
import { ImportError } from '../../../importers/imported.js';
import { SHARED } from '../../../schema/references.js';
import type { SchemaObject, Schemas } from '../../../schema/schema.js';
import { SOAP_ENCODING } from '../check.js';
import type { SoapNode } from '../config.js';
import { attributeOf, XML, type XmlElement } from '../xml.js';
import { type Declaration, type Documents, partsOf } from './documents.js';
import { Hierarchy, isAbstract, unionOf, type Variant } from './hierarchy.js';
import { documentationOf, type Member, nameOf, type Occurrence, objectOf, occurrenceOf } from './members.js';
import { builtIn, restricted } from './scalars.js';

const XSD = /^http:\/\/www\.w3\.org\/(1999|2000\/10|2001)\/XMLSchema$/;

/** A type as JSON, and how to write it as XML. */
interface Converted {
  schema: SchemaObject;
  content?: SoapNode['content'];
}

/** Converts XML Schema. A named type becomes one shared schema, and one list of nodes if it is complex. */
export class Types {
  readonly schemas: Schemas = {};
  readonly notes = new Set<string>();
  readonly #nodes = new Map<string, SoapNode[]>();
  readonly #names = new Map<XmlElement, string>();
  readonly #taken = new Set<string>();
  readonly #failures = new Map<string, ImportError>();
  readonly #families = new Map<XmlElement, string>();
  readonly #hierarchy: Hierarchy;

  constructor(private readonly documents: Documents) {
    this.#hierarchy = new Hierarchy(documents);
  }

  /** The named types that `nodes` lead to. Throws if one of them could not be converted. */
  usedBy(nodes: SoapNode[], used: Record<string, SoapNode[]> = {}): Record<string, SoapNode[]> {
    for (const { content } of nodes) {
      if (Array.isArray(content)) this.usedBy(content, used);
      else if (content !== undefined && !Object.hasOwn(used, content)) {
        const inner = this.#nodes.get(content);
        if (!inner) throw this.#failures.get(content);
        setOwn(used, content, inner);
        this.usedBy(inner, used);
      }
    }
    return used;
  }

  /** What a global element holds, if its type is complex and no other may take its place. */
  membersOf(element: Declaration): Member[] | undefined {
    const type = this.#definitionOf(element, 'type');
    if (type?.element.name !== 'complexType') return undefined;
    const others = this.#hierarchy.concrete(type).filter((it) => it.element !== type.element);
    if (others.length > 0 && isAbstract(type)) return undefined;
    if (others.length > 0)
      this.notes.add(`As a whole request, ${nameOf(type)} is sent as itself, and not as a type derived from it.`);
    return this.#members(type, {});
  }

  /** An element, an attribute, or a message's part. `substitute` stands for the element that it refers to. */
  member(written: Declaration, outer: Occurrence = {}, substitute?: Declaration): Member {
    const own = (name: string) => attributeOf(written.element, name);
    const kind = written.element.name === 'attribute' ? 'attribute' : 'element';
    const reference = ['ref', 'element'].find(own);
    const declared = substitute ?? (reference ? this.documents.find(kind, written, reference) : written);
    const name = attributeOf(declared.element, 'name') ?? '';
    const isQualified = reference || (own('form') ?? attributeOf(written.root, `${kind}FormDefault`)) === 'qualified';
    const typed = this.#typed(declared);
    const type = this.#definitionOf(typed, 'type');
    // A global element may hold itself, as a named type may.
    const isShared = attributeOf(typed.element, 'type') || (reference && type?.element.name === 'complexType');
    const converted = !type ? this.#builtIn(typed, 'type') : isShared ? this.#family(type, name) : this.#convert(type);

    if (kind === 'element' && Object.keys(converted.schema).length === 0)
      this.notes.add('An element of any type is sent as text without xsi:type, and read as text.');

    const isNillable = /^(true|1)$/.test(attributeOf(declared.element, 'nillable') ?? '');
    const one: SchemaObject = isNillable ? { anyOf: [converted.schema, { type: 'null' }] } : converted.schema;
    const { isOptional, isRepeated } = occurrenceOf(written.element, outer);
    const isRequired = kind === 'attribute' ? own('use') === 'required' : !isOptional;
    const description = documentationOf(written.element) ?? documentationOf(declared.element);
    return {
      node: {
        name,
        ...(isQualified && declared.namespace && { namespace: declared.namespace }),
        ...(kind === 'attribute' && { as: kind }),
        from: name,
        ...(converted.content && { content: converted.content }),
      },
      schema: {
        ...(isRepeated ? { type: 'array', items: one, ...(isRequired && { minItems: 1 }) } : one),
        ...(description && { description }),
      },
      isRequired,
    };
  }

  /** A substitute that declares no type has that of the element which it stands for. */
  #typed(element: Declaration): Declaration {
    const hasType = attributeOf(element.element, 'type') || this.#definitionOf(element, 'type');
    const inherits = !hasType && attributeOf(element.element, 'substitutionGroup');
    return inherits ? this.#typed(this.documents.find('element', element, 'substitutionGroup')) : element;
  }

  /** The type that an attribute names or that is written inside. Nothing for a built-in one. */
  #definitionOf(holder: Declaration, attribute: string): Declaration | undefined {
    if (!attributeOf(holder.element, attribute)) return partsOf(holder).find((it) => it.element.name.endsWith('Type'));
    const { namespace, name } = this.documents.nameIn(holder, attribute);
    if (namespace === SOAP_ENCODING && name === 'Array') throw new ImportError('it uses a SOAP-encoded array');
    return XSD.test(namespace) || namespace === SOAP_ENCODING
      ? undefined
      : this.documents.find('type', holder, attribute);
  }

  #builtIn(holder: Declaration, attribute: string): Converted {
    const isNamed = attributeOf(holder.element, attribute);
    return { schema: builtIn(isNamed ? this.documents.nameIn(holder, attribute).name : 'anyType') };
  }

  /** A type with those derived from it: a union, in which a tag says which is meant. */
  #family(type: Declaration, fallback: string): Converted {
    let name = this.#families.get(type.element);
    if (name === undefined) {
      const kinds = type.element.name === 'complexType' ? this.#hierarchy.concrete(type) : [type];
      if (kinds.length === 0) this.notes.add(`${nameOf(type)} is abstract, and the WSDL derives no type from it.`);
      if (kinds.every((it) => it.element === type.element)) return this.#shared(type, fallback);
      name = this.#claim(`Any${nameOf(type)}`);
      this.#families.set(type.element, name);
      this.#unite(name, type, kinds);
    }
    if (this.#failures.has(name)) throw this.#failures.get(name);
    return { schema: { $ref: SHARED + name }, content: name };
  }

  /** A derived type that cannot be converted costs only itself. */
  #unite(name: string, base: Declaration, kinds: Declaration[]): void {
    const variants: Variant[] = [];
    for (const type of kinds) {
      try {
        variants.push({ type, ...this.#shared(type, '') });
      } catch (error) {
        if (!(error instanceof ImportError)) throw error;
        if (type === base || (variants.length === 0 && type === kinds.at(-1)))
          return void this.#failures.set(name, error);
        this.notes.add(`${nameOf(type)} is not offered as a ${nameOf(base)}: ${error.message}.`);
      }
    }
    const { schema, nodes } = unionOf(base, variants);
    setOwn<unknown>(this.schemas, name, schema);
    this.#nodes.set(name, nodes);
  }

  #claim(name: string): string {
    return claimName(name.replace(/[^\w.-]/g, '_'), this.#taken);
  }

  #shared(type: Declaration, fallback: string): Converted {
    let name = this.#names.get(type.element);
    if (name === undefined) {
      name = this.#claim(nameOf(type) || fallback);
      this.#names.set(type.element, name);
      try {
        const { schema, content } = this.#convert(type);
        const description = documentationOf(type.element);
        setOwn<unknown>(this.schemas, name, { ...schema, ...(description && { description }) });
        if (Array.isArray(content)) this.#nodes.set(name, content);
      } catch (error) {
        if (!(error instanceof ImportError || error instanceof RangeError)) throw error;
        this.#failures.set(name, error instanceof RangeError ? new ImportError(`${name} derives from itself`) : error);
      }
    }
    if (this.#failures.has(name)) throw this.#failures.get(name);
    return { schema: { $ref: SHARED + name }, content: type.element.name === 'complexType' ? name : undefined };
  }

  #convert(type: Declaration): Converted {
    if (type.element.name === 'simpleType') return { schema: this.#scalar(type) };
    const members = this.#members(type, {});
    return { schema: objectOf(members), content: members.map((it) => it.node) };
  }

  /** A list or a union is text. */
  #scalar(type: Declaration): SchemaObject {
    const [restriction] = partsOf(type, 'restriction');
    if (!restriction) return { type: 'string' };
    const base = this.#definitionOf(restriction, 'base');
    return restricted(base ? this.#scalar(base) : this.#builtIn(restriction, 'base').schema, restriction.element);
  }

  #members(holder: Declaration, outer: Occurrence): Member[] {
    const members = partsOf(holder).flatMap((part) => this.#particle(part, outer));
    const elements = new Set(members.filter((it) => !it.node.as).map((it) => it.node.name));
    return members.map((it) =>
      it.node.as === 'attribute' && elements.has(it.node.name)
        ? { ...it, node: { ...it.node, from: `_${it.node.name}` } }
        : it,
    );
  }

  #particle(part: Declaration, outer: Occurrence): Member[] {
    const { element } = part;
    if (attributeOf(element, 'maxOccurs') === '0' || attributeOf(element, 'use') === 'prohibited') return [];
    const occurrence = occurrenceOf(element, outer);
    switch (element.name) {
      case 'attribute':
        if (attributeOf(element, 'ref') && this.documents.nameIn(part, 'ref').namespace === XML) {
          const { name } = this.documents.nameIn(part, 'ref');
          return [
            {
              node: { name, namespace: XML, as: 'attribute', from: name },
              schema: builtIn('string'),
              isRequired: false,
            },
          ];
        }
        return [this.member(part)];
      case 'element':
        return this.#elements(part, outer);
      case 'choice':
        return this.#members(part, { ...occurrence, isOptional: true });
      case 'sequence':
      case 'all':
      case 'complexContent':
      case 'simpleContent':
        return this.#members(part, occurrence);
      case 'group':
      case 'attributeGroup':
        return this.#members(this.documents.find(element.name, part, 'ref'), occurrence);
      case 'extension':
      case 'restriction':
        return this.#derived(part);
      case 'any':
        this.notes.add('Content that a schema leaves open with <any> cannot be sent. In a reply it is read as text.');
        return [];
      default:
        return [];
    }
  }

  /** The head of a substitution group is a choice of its members. */
  #elements(part: Declaration, outer: Occurrence): Member[] {
    const head = attributeOf(part.element, 'ref') ? this.documents.find('element', part, 'ref') : undefined;
    const group = head ? this.#hierarchy.concrete(head) : [];
    if (group.length === 0) return [this.member(part, outer)];
    return group.map((it) => this.member(part, { ...outer, isOptional: outer.isOptional || group.length > 1 }, it));
  }

  #derived(derivation: Declaration): Member[] {
    const base = this.#definitionOf(derivation, 'base');
    const own = this.#members(derivation, {});
    if (base?.element.name === 'complexType') {
      const inherited = this.#members(base, {});
      if (derivation.element.name === 'extension') return [...inherited, ...own];
      // A restriction lists its elements again, and inherits the rest.
      return [...inherited.filter(({ node }) => node.as && !own.some((it) => it.node.name === node.name)), ...own];
    }
    const schema = base ? this.#scalar(base) : this.#builtIn(derivation, 'base').schema;
    return schema.type
      ? [{ node: { name: 'text', as: 'text', from: '_text' }, schema, isRequired: true }, ...own]
      : own;
  }
}
