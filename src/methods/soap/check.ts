import { getOwn, type Path } from '../../base/json.js';
import { suggest } from '../../base/words.js';
import { checkXmlPlaces, isInvalidInXml, type Template, Templates } from '../../catalog/templates.js';
import type { MethodCheck } from '../check-context.js';
import { parseFields } from '../parameters.js';
import type { SoapConfig, SoapNode } from './config.js';
import { isXmlName, parseXml, XMLNS, type XmlElement, XmlError, XSI } from './xml.js';

export const ENVELOPES = {
  '1.1': 'http://schemas.xmlsoap.org/soap/envelope/',
  '1.2': 'http://www.w3.org/2003/05/soap-envelope',
};

export const SOAP_ENCODING = 'http://schemas.xmlsoap.org/soap/encoding/';

/** The key that says which of several types a value has, as `xsi:type` does. */
export const TYPE_KEY = 'xsi_type';

export interface ElementTemplate {
  tag: string;
  attributes: { tag: string; value: Template }[];
  content: (ElementTemplate | { text: Template })[];
}

export const versionOf = ({ version }: SoapConfig) => (String(version) === '1.2' ? '1.2' : '1.1');

export function contentOf({ content }: Pick<SoapNode, 'content'>, types: SoapConfig['types']): SoapNode[] | undefined {
  return typeof content === 'string' ? getOwn(types, content) : content;
}

export function actionOf({ soapAction, namespace, operation }: SoapConfig): string {
  return soapAction ?? encodeURI(namespace ? `${namespace.replace(/\/$/, '')}/${operation}` : operation);
}

/** The elements of `bodyTemplate`, and whether they are a whole envelope. Throws an `XmlError` if it is not XML. */
export function parseBodyTemplate(config: SoapConfig, templates: Templates) {
  const at = ['bodyTemplate'];
  const { report } = templates;
  const version = versionOf(config);
  const roots = parseXml(config.bodyTemplate ?? '', { soap: ENVELOPES[version], xsi: XSI });
  const isEnvelope = roots.length === 1 && roots[0]?.name === 'Envelope';
  if (isEnvelope && roots[0]?.namespace !== ENVELOPES[version])
    report(at, `The envelope is not one of SOAP ${version}.`, `Set "version", or use ${ENVELOPES[version]}.`);

  const convert = ({ tag, attributes, content }: XmlElement): ElementTemplate => ({
    tag,
    attributes: attributes.map((attribute) => {
      const value = templates.text(attribute.value, at);
      if (attribute.namespace === XMLNS && value.some((part) => typeof part !== 'string'))
        report(at, 'A namespace cannot hold a placeholder.', 'Write the namespace out.');
      return { tag: attribute.tag, value };
    }),
    content: content.map((it) => (typeof it === 'string' ? { text: templates.text(trimmed(it), at) } : convert(it))),
  });
  return { elements: roots.map(convert), isEnvelope };
}

/** A placeholder on a line of its own still stands alone. */
function trimmed(text: string): string {
  return /^\s*\n\s*(\{[^{}]+\})\s*$/.exec(text)?.[1] ?? text;
}

export const check: MethodCheck<SoapConfig> = (config, context) => {
  const { templates } = context;
  const { report } = templates;
  const { operation, bodyTemplate, body, types } = config;
  context.needsEndpoint(config.endpoint);
  parseFields(config.headers, 'header', ['headers'], templates);
  if (/[^ -~]|["\\]/.test(config.soapAction ?? ''))
    report(['soapAction'], 'An action holds only printable ASCII, without quotes.', 'Write the bare URI.');
  if (!isXmlName(operation))
    report(['operation'], 'The operation is not an XML name.', 'Write it without a prefix or spaces.');
  if (types && !body) report(['types'], 'Only "body" uses types.', 'Remove them.');
  if (body && bodyTemplate !== undefined)
    return report(['body'], 'There is both a body and a bodyTemplate.', 'Remove one.');

  if (body) checkNodes(body, types ?? {}, templates);
  else if (bodyTemplate !== undefined) {
    const at = ['bodyTemplate'];
    checkXmlPlaces(new Templates(templates.names, () => {}).text(bodyTemplate, at), at, report);
    if (isInvalidInXml(bodyTemplate)) report(at, 'The template has a character that XML cannot hold.', 'Remove it.');
    try {
      parseBodyTemplate(config, templates);
    } catch (error) {
      if (!(error instanceof XmlError)) throw error;
      return report(at, `The template is not well-formed XML: ${error.message}.`, 'Mend the XML.');
    }
  } else {
    for (const name of templates.unused.filter((it) => !isXmlName(it)))
      report([], `The argument ${JSON.stringify(name)} is not an XML name.`, 'Rename it, or write a bodyTemplate.');
    return;
  }
  context.mustUse();
};

function checkNodes(body: SoapNode[], types: Record<string, SoapNode[]>, { report, names, used }: Templates): void {
  const reached = new Set<string>();
  function check(nodes: SoapNode[], path: Path, readsArguments: boolean): void {
    const attributes = new Set<string>();
    for (const [index, { name, namespace = '', as, from, value, content }] of nodes.entries()) {
      const at = [...path, index];
      if (!isXmlName(name) || name === 'xmlns')
        report([...at, 'name'], `${JSON.stringify(name)} is not an XML name.`, 'Write it without a prefix.');
      if (isInvalidInXml(namespace + (value ?? '')))
        report(at, 'It has a character that XML cannot hold.', 'Remove it.');
      if (as === 'type' && nodes.some((it) => it.as !== 'type'))
        report(at, 'A type stands only beside other types.', 'Move the other nodes into its "content".');
      if (as === 'type' && (readsArguments || from === undefined || from !== nodes[0]?.from || !content))
        report(
          at,
          'A type stands in an element that has "from".',
          'Give all its types one "from", and each its "content".',
        );
      if (as !== 'type' && value !== undefined && (from !== undefined || content))
        report(at, 'A node with a fixed value has no "from" or "content".', 'Remove one.');
      if (as && as !== 'type' && (nodes === body || content || (from ?? value) === undefined))
        report(at, 'An attribute or text stands in an element and holds no content.', 'Give it "from" or "value".');
      if (as === 'attribute' && attributes.has(`${namespace} ${name}`))
        report(at, `The attribute ${name} is there twice.`, 'Remove one.');
      if (as === 'attribute') attributes.add(`${namespace} ${name}`);
      if (from !== undefined && readsArguments) {
        used.add(from);
        if (!names.includes(from))
          report([...at, 'from'], `${from} names no argument of this tool.`, suggest(from, names));
      }
      if (as === 'type' && contentOf({ content }, types)?.some((it) => it.as === 'type'))
        report([...at, 'content'], 'A type cannot hold a choice of types.', 'List those beside it.');
      if (Array.isArray(content)) check(content, [...at, 'content'], readsArguments && from === undefined);
      else if (content !== undefined) {
        const type = getOwn(types, content);
        // Each step into a type takes a step into the value, so a type that holds itself comes to an end.
        if (from === undefined) report(at, 'A node whose content is a type needs "from".', 'Name its key.');
        if (!type) report([...at, 'content'], `There is no type ${content}.`, 'Add it under "types".');
        else if (!reached.has(content)) {
          reached.add(content);
          check(type, ['types', content], false);
        }
      }
    }
  }
  check(body, ['body'], true);
  for (const name of Object.keys(types).filter((it) => !reached.has(it)))
    report(['types', name], `Nothing uses the type ${name}.`, 'Remove it.');
}
