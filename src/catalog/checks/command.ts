import { namesCredential } from '../../base/credential-names.js';
import type { Api } from '../config.js';
import { type Findings, type Place, within } from '../diagnostics.js';

const FOR_HTTP = ['baseUrl', 'auth', 'headers', 'query', 'cookies', 'idempotencyHeader', 'protoDefinition'] as const;

/** An API that is a process has no use for what goes with a request, and is never a tenant's to start. */
export function checkCommand(api: Api, place: Place, findings: Findings): void {
  const refuse = (path: (string | number)[], message: string, hint: string) =>
    findings.report('invalid-value', within(place, ...path), message, hint);
  if (!api.command) {
    if (api.env) refuse(['env'], 'There is no command to give these variables to.', 'Remove "env".');
    return;
  }
  if (api.command[0] === '') refuse(['command', 0], 'The program has no name.', 'Write it like [npx, my-server].');
  for (const key of FOR_HTTP.filter((it) => api[it] !== undefined))
    refuse([key], `An API with a command has no use for ${key}.`, 'Remove one. A process gets its secrets in "env".');
  if (api.shared) refuse(['shared'], 'A stored tool can use no command.', 'Remove "shared".');
  for (const [name, value] of Object.entries(api.env ?? {})) {
    if (typeof value === 'string' && namesCredential(name))
      refuse(['env', name], 'A secret is never written in a file.', `Write { env: ${name} }.`);
  }
}
