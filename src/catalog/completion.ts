import { UriTemplate } from '../base/uri-template.js';
import { declaredKeys, possibleParts } from '../schema/applies.js';
import { resolver } from '../schema/references.js';
import type { Schemas } from '../schema/schema.js';
import type { Completer, Tool } from './model.js';

export function toCompleter(written: string | Completer): Completer {
  return typeof written === 'string' ? { tool: written } : written;
}

export function variablesOf({ resource }: Tool): string[] {
  return resource ? new UriTemplate(resource.uri).variables : [];
}

/** The arguments that a caller can give the tool, and the one among them that takes what has been typed. */
export function completerArguments({ argument }: Completer, { input }: Tool, shared: Schemas) {
  const offered = declaredKeys(possibleParts(input, resolver(input, shared)));
  return { offered, typed: argument ?? offered.find((name) => name === 'value') };
}
