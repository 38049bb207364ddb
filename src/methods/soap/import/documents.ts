import { SetupError } from '../../../base/setup-error.js';
import { type ImportContext, ImportError } from '../../../importers/imported.js';
import { attributeOf, childrenOf, parseXml, qualify, type XmlElement, XmlError, type XmlName } from '../xml.js';

const WSDL = 'http://schemas.xmlsoap.org/wsdl/';
const MAX_DOCUMENTS = 1000;

/** A part of a WSDL or a schema, with what it takes from the document that it stands in. */
export interface Declaration {
  element: XmlElement;
  /** The `definitions` or `schema` around it. */
  root: XmlElement;
  namespace: string;
}

/** A WSDL with everything that it imports and includes. */
export class Documents {
  readonly services: XmlElement[] = [];
  readonly bindings: Declaration[] = [];
  readonly portTypes: Declaration[] = [];
  /** WS-Policy's policies, by their ids and names. */
  readonly policies = new Map<string, XmlElement>();
  readonly notes: string[] = [];
  title: string | undefined;
  readonly #declared = new Map<string, Declaration>();
  readonly #seen = new Set<string>();

  private constructor(private readonly context: ImportContext) {}

  static async load(context: ImportContext): Promise<Documents> {
    const documents = new Documents(context);
    const { source } = context;
    const root = await documents.#read(source);
    if (root.name === 'description') throw new SetupError(`${source} is WSDL 2.0. Only WSDL 1.1 can be imported.`);
    if (root.name !== 'definitions' || root.namespace !== WSDL)
      throw new SetupError(`${source} is not WSDL: its root is <${root.tag}>, and not <definitions> of ${WSDL}.`);
    await documents.#add(root, source, '');
    documents.title = attributeOf(documents.services[0], 'name') ?? attributeOf(root, 'name');
    return documents;
  }

  get declarations(): Iterable<Declaration> {
    return this.#declared.values();
  }

  /** The meaning of a name that an attribute holds. */
  nameIn({ element, root, namespace }: Declaration, attribute: string): XmlName {
    const written = attributeOf(element, attribute)?.trim() ?? '';
    const name = qualify(written, element.scope);
    if (!name) throw new ImportError(`the prefix of ${written} is not declared`);
    // An included schema without a namespace takes that of the one that includes it.
    return name.namespace === '' && !attributeOf(root, 'targetNamespace') ? { ...name, namespace } : name;
  }

  find(kind: string, from: Declaration, attribute: string): Declaration {
    const { tag, name, namespace } = this.nameIn(from, attribute);
    const found = this.#declared.get(`${kind} ${namespace} ${name}`);
    if (!found) throw new ImportError(`the ${kind} ${tag} is not defined`);
    return found;
  }

  async #read(location: string): Promise<XmlElement> {
    try {
      const [root] = parseXml(await this.context.readText(location));
      if (root) return root;
      throw new XmlError('It has no element');
    } catch (error) {
      throw error instanceof XmlError ? new SetupError(`${location} is not well-formed XML. ${error.message}.`) : error;
    }
  }

  async #add(root: XmlElement, location: string, inherited: string): Promise<void> {
    const namespace = attributeOf(root, 'targetNamespace') ?? inherited;
    for (const element of childrenOf(root)) {
      if (element.name === 'types') {
        for (const schema of childrenOf(element, 'schema')) await this.#add(schema, location, '');
      } else if (element.name === 'import' || element.name === 'include') {
        await this.#follow(element, location, element.name === 'include' ? namespace : '');
      } else if (element.name === 'Policy') {
        for (const { name, value } of element.attributes)
          if (/^(id|name)$/i.test(name)) this.policies.set(value, element);
      } else {
        const key = `${element.name.replace(/^(complex|simple)Type$/, 'type')} ${namespace} ${attributeOf(element, 'name')}`;
        if (this.#declared.has(key)) continue;
        const declaration = { element, root, namespace };
        this.#declared.set(key, declaration);
        if (element.name === 'service') this.services.push(element);
        if (element.name === 'binding') this.bindings.push(declaration);
        if (element.name === 'portType') this.portTypes.push(declaration);
      }
    }
  }

  /** A document that cannot be had costs only the operations that need it. */
  async #follow(element: XmlElement, from: string, inherited: string): Promise<void> {
    const reference = attributeOf(element, 'schemaLocation') ?? attributeOf(element, 'location');
    if (!reference) return;
    try {
      const location = this.context.locate(reference, from);
      if (this.#seen.has(`${inherited} ${location}`)) return;
      if (this.#seen.add(`${inherited} ${location}`).size > MAX_DOCUMENTS)
        throw new SetupError(`${location} was not read: there are over ${MAX_DOCUMENTS} documents.`);
      await this.#add(await this.#read(location), location, inherited);
    } catch (error) {
      if (error instanceof SetupError) this.notes.push(error.message);
      else if (error instanceof URIError || (error as NodeJS.ErrnoException).code === 'ERR_INVALID_URL')
        this.notes.push(`${reference} is not a path or a URL.`);
      else throw error;
    }
  }
}

export function partsOf(parent: Declaration, name?: string): Declaration[] {
  return childrenOf(parent.element, name).map((element) => ({ ...parent, element }));
}
