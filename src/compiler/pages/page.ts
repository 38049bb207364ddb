// A host is given one document and has no server to fetch from, so a page's own files are written into it.
import { extname, posix } from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import { type DefaultTreeAdapterTypes, html, parse, serialize, defaultTreeAdapter as tree } from 'parse5';
import { getOwn } from '../../base/json.js';
import type { AppCsp } from '../../catalog/apps.js';
import type { Place } from '../../catalog/diagnostics.js';
import { bundle, type Entry, MEDIA_TYPES, type PageContext } from './bundle.js';

type Element = DefaultTreeAdapterTypes.Element;

const MAX_PAGE_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 512;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export interface Page {
  html: string;
  /** The source of its scripts, without that of packages. */
  ownCode: string[];
  /** What its elements load from other origins, and the list that has to allow each. */
  remote: { url: URL; list: keyof AppCsp; place: Place }[];
}

/** Gives nothing if the page cannot be read. `place` is where a tool names it. */
export async function buildPage(file: string, place: Place, context: PageContext): Promise<Page | undefined> {
  const text = read(file, place, context, (bytes) => utf8.decode(bytes));
  if (text === undefined) return undefined;
  if (!text.trim()) return void context.findings.report('app-file', place, file, 'is empty');
  const document = parse(text, { sourceCodeLocationInfo: true });
  const elements: Element[] = [];
  if (!collect(document, elements))
    return void context.findings.report('app-page', place, `${file} nests more than ${MAX_DEPTH} elements.`);
  const inliner = new Inliner(
    file,
    elements.find(({ tagName }) => tagName === 'body' || tagName === 'frameset') as Element,
    context,
  );
  for (const element of elements) await inliner.inline(element);
  // Without a doctype, a browser lays the page out as it did in the 1990s.
  const doctype = document.childNodes.some(tree.isDocumentTypeNode) ? '' : '<!DOCTYPE html>';
  const whole = doctype + serialize(document);
  if (Buffer.byteLength(whole) > MAX_PAGE_BYTES) context.findings.report('app-too-large', place, file, '4 MB');
  return { html: whole, ownCode: inliner.ownCode, remote: inliner.remote };
}

/** Adds the elements below `parent` in their order, and gives false if they nest too deeply. */
function collect(parent: DefaultTreeAdapterTypes.ParentNode, elements: Element[], depth = 0): boolean {
  if (depth > MAX_DEPTH) return false;
  return parent.childNodes.filter(tree.isElementNode).every((element) => {
    elements.push(element);
    return collect((element as DefaultTreeAdapterTypes.Template).content ?? element, elements, depth + 1);
  });
}

function read(file: string, place: Place, { sources, findings }: PageContext, decode: (bytes: Uint8Array) => string) {
  const bytes = sources.readBytes(file, MAX_PAGE_BYTES);
  if (bytes === undefined) return void findings.report('app-too-large', place, file, '4 MB');
  if (typeof bytes === 'string') return void findings.report('app-file', place, file, bytes);
  try {
    return decode(bytes);
  } catch {
    return void findings.report('app-file', place, file, 'is not UTF-8');
  }
}

const attribute = ({ attrs }: Element, name: string) => attrs.find((it) => it.name === name);

class Inliner {
  readonly remote: Page['remote'] = [];
  readonly ownCode: string[] = [];

  constructor(
    private readonly page: string,
    private readonly body: Element,
    private readonly context: PageContext,
  ) {}

  async inline(element: Element): Promise<void> {
    const place = { file: this.page, path: [], offset: element.sourceCodeLocation?.startOffset ?? 0 };
    const { tagName } = element;
    const isSheet = tagName === 'link' && /(^|\s)stylesheet(\s|$)/i.test(attribute(element, 'rel')?.value ?? '');
    if (tagName === 'script') await this.#script(element, place);
    else if (tagName === 'style' || isSheet) await this.#style(element, place);
    else if (tagName === 'iframe') this.#frame(element, place);
    else for (const name of ['src', 'poster']) this.#media(attribute(element, name), place);
  }

  async #script(element: Element, place: Place): Promise<void> {
    const type = attribute(element, 'type')?.value.trim().toLowerCase() ?? '';
    // Any other type is data, such as JSON or an import map.
    if (!/^(module|\w+\/javascript|)$/.test(type)) return;
    const source = this.#source(element, 'src', place);
    if (!source) return;
    const isDeferred = type !== 'module' && attribute(element, 'src') && attribute(element, 'defer');
    const kind = type === 'module' ? type : 'script';
    const { js = '', css, ownCode = [] } = await bundle({ ...source, kind }, this.context);
    this.ownCode.push(...ownCode);
    // After "<!--", "<script" would keep the element from ending. The escape means the same in a name and in a string.
    const text = js.includes('<!--')
      ? js.replace(/<(s)(?=cript)/gi, (_, s) => (s === 's' ? '<\\u0073' : '<\\u0053'))
      : js;
    rewrite(element, 'script', text, ['src', 'defer', 'integrity', 'crossorigin']);
    if (css) {
      const style = tree.createElement('style', html.NS.HTML, []);
      tree.insertText(style, css);
      tree.insertBefore(element.parentNode as Element, style, element);
    }
    // A browser defers only a script that it fetches.
    if (isDeferred) {
      tree.detachNode(element);
      tree.appendChild(this.body, element);
    }
  }

  async #style(element: Element, place: Place): Promise<void> {
    // Another type is for a script to read.
    if (!/^(text\/css|)$/i.test(attribute(element, 'type')?.value.trim() ?? '')) return;
    const source = this.#source(element, 'href', place);
    if (!source) return;
    const { css = '' } = await bundle({ ...source, kind: 'style' }, this.context);
    rewrite(element, 'style', css, ['rel', 'href', 'integrity', 'crossorigin']);
  }

  #frame(element: Element, place: Place): void {
    const file = this.#fileOf(attribute(element, 'src')?.value, place, 'frameDomains');
    if (file) this.context.findings.report('app-file', place, file, 'cannot be framed: an app is one document');
  }

  #media(address: { value: string } | undefined, place: Place): void {
    const file = this.#fileOf(address?.value, place);
    if (!address || !file) return;
    const type = getOwn(MEDIA_TYPES, extname(file).toLowerCase());
    if (!type) this.context.findings.report('app-file', place, file, 'is of a type that cannot be put in a page');
    else {
      const base64 = read(file, place, this.context, (bytes) => Buffer.from(bytes).toString('base64'));
      address.value = `data:${type};base64,${base64}`;
    }
  }

  /** The code that an element holds, or that it names in the project. */
  #source(element: Element, name: string, place: Place): Omit<Entry, 'kind'> | undefined {
    const address = attribute(element, name)?.value;
    if (address === undefined) {
      const text = element.childNodes.filter(tree.isTextNode).map(({ value }) => value);
      return { text: text.join(''), file: this.page, place };
    }
    const file = this.#fileOf(address, place);
    const text = file && read(file, place, this.context, (bytes) => utf8.decode(bytes));
    return file && text !== undefined ? { text, file, place } : undefined;
  }

  /** The project's file at an address. One of another origin is noted instead. */
  #fileOf(written: string | undefined, place: Place, list: keyof AppCsp = 'resourceDomains'): string | undefined {
    const address = written?.trim().replace(/^\/\//, 'https://');
    if (!address) return undefined;
    const url = URL.parse(address);
    if (!url) return posix.join(posix.dirname(this.page), unescapePath(address.replace(/[?#].*/s, '')));
    if (/^https?:$/.test(url.protocol)) this.remote.push({ url, list, place });
    return undefined;
  }
}

function rewrite(element: Element, tagName: string, text: string, dropped: string[]): void {
  const attrs = element.attrs.filter(({ name }) => !dropped.includes(name));
  Object.assign(element, { tagName, nodeName: tagName, attrs, childNodes: [] });
  tree.insertText(element, text);
}
