import type { ConnectionAuth } from '../../../catalog/config.js';

/**
 * The note that offers `auth.type: connection`, as YAML to paste. An import does not choose it, since it takes a client
 * that is registered with the vendor, and turns away every key that stands for no person.
 */
export function connectionOffer(scheme: string, auth: Omit<ConnectionAuth, 'type'>): string {
  const yaml = (value: unknown) => JSON.stringify(value).replace(/^\{"env":"(\w+)"\}$/, '{ env: $1 }');
  const fields = Object.entries(auth).map(([key, value]) => `${key}: ${yaml(value)}`);
  return `With ${scheme}, each person can connect their own account. For that, set the API's "auth" to { type: connection, ${fields.join(', ')} }`;
}
