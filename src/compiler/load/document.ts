import { findExcess } from '../../base/json-text.js';
import { SetupError } from '../../base/setup-error.js';
import { Findings } from '../../catalog/diagnostics.js';
import { MAX_FILE_DEPTH, parseYaml, positionAt } from './yaml.js';

/** Parses JSON or YAML. A repeated key or a rounded number in someone else's document is no reason to refuse all of it. */
export function parseDocument(text: string, location: string): unknown {
  const document = parse(text, location);
  if (findExcess(document, MAX_FILE_DEPTH)?.kind === 'depth')
    throw new SetupError(`${location} is nested deeper than ${MAX_FILE_DEPTH} levels.`);
  return document;
}

function parse(text: string, location: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const findings = new Findings();
    const parsed = parseYaml(text, location, findings);
    const fault = findings.all.findLast(({ code }) => code === 'yaml-syntax' || code === 'alias-limit');
    if (parsed || !fault) return parsed?.value;
    throw new SetupError(
      `${location}:${positionAt(text, fault.place.offset ?? 0).line}: This is neither JSON nor YAML. ${fault.message}`,
    );
  }
}
