// Reads the XML that SOAP allows. A DOCTYPE is refused, so there is no entity to expand and no file to fetch.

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

const DEEPEST = 200;
const NAME = '[\\p{L}_][\\p{L}\\p{M}\\p{N}_.·-]*';
const TAG = `${NAME}(?::${NAME})?`;
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');
const ATTRIBUTE = new RegExp(`\\s+(${TAG})\\s*=\\s*(?:"([^"<]*)"|'([^'<]*)')`, 'uy');
const TOKEN = new RegExp(`([^<]+)|<!\\[CDATA\\[(.*?)\\]\\]>|<!--.*?-->|<\\?.*?\\?>|</(${TAG})\\s*>|<(${TAG})`, 'suy');
const TAG_END = /\s*(\/?)>/y;
const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));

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
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const declared = new Map(Object.entries({ '': '', xml: XML, xmlns: XMLNS, ...prefixes }));
  const top: XmlElement = { tag: '', name: '', namespace: '', attributes: [], content: [], scope: { declared } };
  const open = [top];
  let offset = 0;

  function fail(message: string): never {
    throw new XmlError(`${message} (line ${text.slice(0, offset).split('\n').length})`);
  }
  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (match) offset = pattern.lastIndex;
    return match;
  }
  const decode = (raw: string) =>
    raw.replace(/&(?:#(\d+|x[\da-fA-F]+);|(\w+);)?/g, (mark, number?: string, name?: string) => {
      const code = Number(`0${number}`);
      if (code > 0 && code <= 0x10ffff) return String.fromCodePoint(code);
      return ENTITIES.get(name ?? '') ?? fail(`${mark} is not a character or an entity that XML defines`);
    });

  function startTag(tag: string, outer: Scope): XmlElement {
    const written = new Map<string, string>();
    const own = new Map<string, string>();
    for (let match = take(ATTRIBUTE); match; match = take(ATTRIBUTE)) {
      const [, key = '', double, single] = match;
      if (written.has(key)) fail(`<${tag}> has ${key} twice`);
      const value = decode((double ?? single ?? '').replace(/[\t\n]/g, ' '));
      written.set(key, value);
      if (/^xmlns(:|$)/.test(key)) own.set(key.slice('xmlns:'.length), value);
    }
    const scope = own.size > 0 ? { declared: own, outer } : outer;
    const named = (it: string) => qualify(it, scope) ?? fail(`The prefix of ${it} is not declared`);
    const attributes = [...written].map(([key, value]) =>
      key.includes(':')
        ? { ...named(key), value }
        : { tag: key, name: key, namespace: key === 'xmlns' ? XMLNS : '', value },
    );
    return { ...named(tag), attributes, content: [], scope };
  }

  while (offset < text.length) {
    const parent = open.at(-1) as XmlElement;
    const [, plain, cdata, closed, opened] =
      take(TOKEN) ?? fail(text.startsWith('<!DOCTYPE', offset) ? 'A DOCTYPE is not allowed' : 'A tag is malformed');
    const characters = plain === undefined ? cdata : decode(plain);
    if (characters !== undefined) {
      if (parent === top && characters.trim() !== '') fail('Text stands outside every element');
      parent.content.push(characters);
    } else if (closed !== undefined) {
      if (open.pop()?.tag !== closed) fail(`</${closed}> does not close the element that is open`);
    } else if (opened !== undefined) {
      const element = startTag(opened, parent.scope);
      const [, slash] = take(TAG_END) ?? fail(`<${opened}> is malformed`);
      parent.content.push(element);
      if (!slash && open.push(element) > DEEPEST) fail(`Elements are nested more than ${DEEPEST} deep`);
    }
  }
  if (open.length > 1) fail(`<${open.at(-1)?.tag}> is never closed`);
  return childrenOf(top);
}
