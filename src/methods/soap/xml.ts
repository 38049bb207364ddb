// Reads the XML that SOAP allows. A DOCTYPE is refused, so there is no entity to expand and no file to fetch.
import { SaxesParser } from 'saxes';

export interface XmlName {
  /** As it was written, with its prefix. */
  tag: string;
  name: string;
  namespace: string;
}

export interface XmlElement extends XmlName {
  attributes: (XmlName & { value: string })[];
  content: (XmlElement | string)[];
  scope: Scope;
}

/** Each prefix's namespace, with the default one under ''. */
interface Scope {
  declared: ReadonlyMap<string, string>;
  outer?: Scope;
}

export class XmlError extends Error {}

export const XMLNS = 'http://www.w3.org/2000/xmlns/';
export const XML = 'http://www.w3.org/XML/1998/namespace';
export const XSI = 'http://www.w3.org/2001/XMLSchema-instance';

const MAX_DEPTH = 200;
const WHOLE_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_.\u00b7-]*$/u;

export const isXmlName = (name: string): boolean => WHOLE_NAME.test(name);

export function childrenOf(element: Pick<XmlElement, 'content'> | undefined, name?: string): XmlElement[] {
  return (element?.content ?? []).filter(
    (it): it is XmlElement => typeof it !== 'string' && (name === undefined || it.name === name),
  );
}

export function attributeOf(element: XmlElement | undefined, name: string, namespace = ''): string | undefined {
  return element?.attributes.find((it) => it.name === name && it.namespace === namespace)?.value;
}

/** All the text inside an element, at any depth. */
export function textIn(element: XmlElement | undefined): string {
  return (element?.content ?? []).map((it) => (typeof it === 'string' ? it : textIn(it))).join('');
}

/** The meaning of `prefix:name` in a scope, if its prefix is declared. */
export function qualify(tag: string, scope: Scope): XmlName | undefined {
  const colon = tag.indexOf(':');
  const prefix = colon < 0 ? '' : tag.slice(0, colon);
  for (let at: Scope | undefined = scope; at; at = at.outer) {
    const namespace = at.declared.get(prefix);
    if (namespace !== undefined) return { tag, name: tag.slice(colon + 1), namespace };
  }
  return undefined;
}

/** The elements at the top of a document or a fragment. `prefixes` are taken as declared around it. */
export function parseXml(source: string, prefixes: Record<string, string> = {}): XmlElement[] {
  const parser = new SaxesParser({ xmlns: true, fragment: true, additionalNamespaces: prefixes });
  const declared = new Map(Object.entries({ '': '', xml: XML, xmlns: XMLNS, ...prefixes }));
  const top: XmlElement = { tag: '', name: '', namespace: '', attributes: [], content: [], scope: { declared } };
  const open = [top];
  const parent = () => open.at(-1) as XmlElement;
  const named = ({ name, local, uri }: { name: string; local: string; uri: string }): XmlName => ({
    tag: name,
    name: local,
    namespace: uri,
  });
  function fail(message: string): never {
    throw new XmlError(`${message} (line ${parser.line})`);
  }
  function addText(text: string): void {
    if (parent() === top && text.trim() !== '') fail('Text stands outside every element');
    parent().content.push(text);
  }

  parser.on('error', ({ message }) =>
    fail(/doctype/i.test(message) ? 'A DOCTYPE is not allowed' : message.replace(/^\d+:\d+: |\.$/g, '')),
  );
  parser.on('doctype', () => fail('A DOCTYPE is not allowed'));
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', () => open.pop());
  parser.on('opentag', (tag) => {
    const own = Object.entries(tag.ns);
    const outer = parent().scope;
    const element: XmlElement = {
      ...named(tag),
      attributes: Object.values(tag.attributes).map((it) => ({ ...named(it), value: it.value })),
      content: [],
      scope: own.length > 0 ? { declared: new Map(own), outer } : outer,
    };
    parent().content.push(element);
    if (open.push(element) > MAX_DEPTH) fail(`Elements are nested more than ${MAX_DEPTH} deep`);
  });
  // A fragment has no declaration, and the text is decoded already.
  parser.write(source.replace(/^\s*<\?xml\s[^>]*>/, '')).close();
  return childrenOf(top);
}
