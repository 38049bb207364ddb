import { Failure } from '../../base/failures.js';
import { childrenOf, textIn, type XmlElement } from './xml.js';

/** The codes of SOAP 1.1 and 1.2 for a message that was not acted on. */
const SENDERS_FAULT = /^([^:\s]+:)?(Client|Sender|VersionMismatch|MustUnderstand|DataEncodingUnknown)\b/i;

const child = (parent: XmlElement | undefined, name: string) => childrenOf(parent, name)[0];

function words(element: XmlElement | undefined): string[] {
  return (element?.content ?? []).flatMap((it) => (typeof it === 'string' ? it.trim() || [] : words(it)));
}

/** A fault comes with status 500 whoever is to blame, so its code decides. A service's own code could mean either. */
export function failureOf(fault: XmlElement): Failure {
  const code = words(child(fault, 'faultcode') ?? child(fault, 'Code')).join(' ');
  const reason = textIn(child(fault, 'faultstring') ?? child(child(fault, 'Reason'), 'Text')).trim();
  const detail = words(child(fault, 'detail') ?? child(fault, 'Detail')).join(' ');
  const isRefusal = SENDERS_FAULT.test(code);
  return new Failure(isRefusal ? 'unprocessable' : 'upstream_error', 'The service answered with a fault.', {
    outside: [reason, code && `(${code})`, detail].filter(Boolean).join(' '),
    isRefusal,
  });
}
