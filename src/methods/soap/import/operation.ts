import { ImportError, type Operation } from '../../../importers/imported.js';
import { ENVELOPES } from '../check.js';
import type { SoapNode } from '../config.js';
import { attributeOf, childrenOf } from '../xml.js';
import { type Declaration, type Documents, partsOf } from './documents.js';
import { documentationOf, objectOf } from './members.js';
import type { Types } from './types.js';

export interface Bound {
  /** The operation as its binding has it. */
  operation: Declaration;
  binding: Declaration;
  version: keyof typeof ENVELOPES;
}

export function readOperation(
  { operation, binding, version }: Bound,
  documents: Documents,
  types: Types,
): Pick<Operation, 'description' | 'input' | 'output' | 'method'> {
  const name = attributeOf(operation.element, 'name') ?? '';
  const [abstract, overload] = partsOf(documents.find('portType', binding, 'type'), 'operation').filter(
    (it) => attributeOf(it.element, 'name') === name,
  );
  if (!abstract) throw new ImportError('its port type does not have it');
  if (overload) throw new ImportError('several operations have its name');
  if (partsOf(abstract).find((it) => /^(in|out)put$/.test(it.element.name))?.element.name !== 'input')
    throw new ImportError('the service sends it, so there is nothing to call');
  const [settings] = childrenOf(operation.element, 'operation');
  const isRpc =
    (attributeOf(settings, 'style') ?? attributeOf(childrenOf(binding.element, 'binding')[0], 'style')) === 'rpc';

  function message(direction: 'input' | 'output') {
    const [bound] = childrenOf(operation.element, direction);
    if (childrenOf(bound, 'multipartRelated').length > 0) throw new ImportError('it has MIME attachments');
    const [body] = childrenOf(bound, 'body');
    const [declared] = partsOf(abstract as Declaration, direction);
    const definition = declared && documents.find('message', declared, 'message');
    const headers = childrenOf(bound, 'header').map((element) => ({ ...operation, element }));
    const inHeaders = headers
      .filter((it) => documents.find('message', it, 'message') === definition)
      .map((it) => attributeOf(it.element, 'part'));
    const chosen = attributeOf(body, 'parts')?.split(/\s+/);
    const parts = (definition ? partsOf(definition, 'part') : []).filter(({ element }) => {
      const part = attributeOf(element, 'name') ?? '';
      return chosen ? chosen.includes(part) : !inHeaders.includes(part);
    });
    return { body, parts, members: parts.map((part) => types.member(part)) };
  }

  const request = message('input');
  const reply = message('output');
  // A type that only the reply has must have been converted too.
  types.usedBy(reply.members.map((it) => it.node));
  let { members } = request;
  let body: SoapNode[] = members.map((it) => it.node);
  const [part] = request.parts;
  if (isRpc) {
    const encodingStyle = attributeOf(request.body, 'use') === 'encoded' && attributeOf(request.body, 'encodingStyle');
    if (encodingStyle)
      body.push({ name: 'encodingStyle', namespace: ENVELOPES[version], as: 'attribute', value: encodingStyle });
    body = [{ name, namespace: attributeOf(request.body, 'namespace') ?? binding.namespace, content: body }];
  } else if (part && members.length === 1 && attributeOf(part.element, 'element')) {
    // The one element only wraps the arguments.
    const inner = types.membersOf(documents.find('element', part, 'element'));
    if (inner) {
      members = inner;
      body = body.map((it) => ({ name: it.name, namespace: it.namespace, content: inner.map(({ node }) => node) }));
    }
  }
  const used = types.usedBy(body);
  const result = objectOf(reply.members);
  const soapAction = attributeOf(settings, 'soapAction') ?? '';
  return {
    description: documentationOf(abstract.element) ?? documentationOf(operation.element),
    input: objectOf(members),
    output: isRpc ? { type: 'object', additionalProperties: result } : result,
    method: {
      soap: { operation: name, version, soapAction, body, ...(Object.keys(used).length > 0 && { types: used }) },
    },
  };
}
