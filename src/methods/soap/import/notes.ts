// What a binding asks of a call that a tool does not do.

import { listOf } from '../../../base/words.js';
import { attributeOf, childrenOf, type XmlElement } from '../xml.js';
import type { Documents } from './documents.js';

/** By the names of WS-Policy's assertions. */
const DEMANDS: [RegExp, string][] = [
  [
    /^UsernameToken$/,
    'Its policy asks for a WS-Security UsernameToken, which is not sent. Write it in a bodyTemplate.',
  ],
  [
    /^((X509|Issued|Saml|Kerberos|SecureConversation|SpnegoContext)Token|A?[sS]ymmetricBinding|(Signed|Encrypted)Parts)$/,
    'Its policy asks for WS-Security tokens, signatures or encryption, which toolc cannot give.',
  ],
  [/^IncludeTimestamp$/, 'Its policy asks for a WS-Security timestamp, which is not sent.'],
  [/^(Http)?BasicAuthentication$/, 'Its policy asks for HTTP Basic authentication. Give the API its "auth".'],
  [
    /^((Http)?Digest|Ntlm|Negotiate)Authentication$|^RequireClientCertificate$/,
    'Its policy asks for Digest, NTLM, Negotiate or a client certificate, which toolc cannot give.',
  ],
  [/^(OptimizedMimeSerialization|MTOM)$/, 'It uses MTOM. Bytes are sent as base64, and a multipart reply is not read.'],
  [/^BinaryEncoding$/, 'It uses a binary encoding of SOAP, and is sent as text.'],
  [/^(Using)?Addressing$/, 'It uses WS-Addressing, whose headers are not sent.'],
  [/^RMAssertion$/, 'It uses WS-ReliableMessaging, which toolc does not speak.'],
];

/** `subjects` are the elements that a policy may be attached to: a port, a binding, an operation and its messages. */
export function policyNotes(subjects: XmlElement[], { policies }: Documents): string[] {
  const reached = new Set(
    subjects.flatMap((it) => childrenOf(it).filter(({ name }) => /Policy|Addressing/.test(name))),
  );
  const unread = new Set<string>();
  const follow = (uri: string) => {
    const policy = policies.get(uri.slice(uri.indexOf('#') + 1));
    if (policy) reached.add(policy);
    else unread.add(`Its policy ${uri} is not in the WSDL, so what it asks for is not known.`);
  };
  for (const { attributes } of subjects)
    attributes
      .find(({ name }) => name === 'PolicyURIs')
      ?.value.match(/\S+/g)
      ?.forEach(follow);
  const names = new Set<string>();
  for (const element of reached) {
    const isOn = (name: string) => element.attributes.some((it) => it.name === name && /^(true|1)$/.test(it.value));
    if (isOn('Optional')) continue;
    names.add(isOn('RequireClientCertificate') ? 'RequireClientCertificate' : element.name);
    if (element.name === 'PolicyReference') follow(attributeOf(element, 'URI') ?? '');
    for (const child of childrenOf(element)) reached.add(child);
  }
  return [
    ...DEMANDS.filter(([pattern]) => [...names].some((it) => pattern.test(it))).map(([, note]) => note),
    ...unread,
  ];
}

/** For the `input` and `output` of an operation as its binding has it. */
export function messageNotes(operation: XmlElement): string[] {
  const parts = (direction: string, name: string) => childrenOf(childrenOf(operation, direction)[0], name);
  const headers = (direction: string) =>
    listOf(
      parts(direction, 'header').map((it) => attributeOf(it, 'part') ?? ''),
      'and',
      5,
    );
  const [sent, received] = [headers('input'), headers('output')];
  const isEncoded = [...parts('input', 'body'), ...parts('output', 'body')].some(
    (it) => attributeOf(it, 'use') === 'encoded',
  );
  return [
    sent && `The SOAP header ${sent} is not sent. If the service needs it, write a bodyTemplate.`,
    received && `The reply's SOAP header ${received} is not part of the result.`,
    isEncoded
      ? "It uses SOAP encoding. Only derived types are sent with xsi:type, and a reply's href is not followed."
      : '',
  ].filter(Boolean);
}
