import { mentionsCredential } from '../../base/credential-names.js';
import { isObject } from '../../base/json.js';
import { MAX_ARGUMENT_DEPTH } from '../../base/json-text.js';

const OWN_KEY = /toolc_[0-9a-f]{48}/g;
const REDACTED = '[redacted]';

/** Arguments as JSON, without toolc's own keys and the values whose names say that they are secret. */
export function redactedJson(sent: unknown): string {
  return JSON.stringify(redact(sent, MAX_ARGUMENT_DEPTH)).replace(OWN_KEY, REDACTED);
}

/** Arguments are not decoded yet, so an object may also have come as JSON text or as a list of pairs. */
function redact(value: unknown, levels: number): unknown {
  if (levels < 0) return REDACTED;
  if (typeof value === 'string') return /^\s*["[{]/.test(value) ? redactText(value, levels) : value;
  if (Array.isArray(value)) return value.map((item) => redact(item, levels - 1));
  if (!isObject(value)) return value;
  const isSecretPair = [value.key, value.name].some((name) => typeof name === 'string' && mentionsCredential(name));
  const isSecret = (name: string) => mentionsCredential(name) || (isSecretPair && name === 'value');
  return Object.fromEntries(
    Object.entries(value).map(([name, it]) => [name, isSecret(name) ? REDACTED : redact(it, levels - 1)]),
  );
}

function redactText(text: string, levels: number): string {
  try {
    const parsed: unknown = JSON.parse(text);
    const redacted = JSON.stringify(redact(parsed, levels - 1));
    return redacted.includes(REDACTED) ? redacted : text;
  } catch {
    // Broken JSON has no names to go by.
    return mentionsCredential(text) ? REDACTED : text;
  }
}
