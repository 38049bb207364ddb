import type { Path } from '../../../../base/json.js';
import { showPath } from '../../../../base/words.js';
import type { Problem } from '../../../../schema/problems.js';
import type { Field } from './field.js';

/** A sentence that stands at a field. */
export interface Fault {
  /** The field's place on the page. */
  path: Path;
  message: string;
  /** It is about a row's key, and not its value. */
  isOfKey?: boolean;
}

const OF_KEYS = /^is (not known|a key that|set by the server)|^does not go with/;

/** Puts each of the server's problems at its field, or else at the nearest that is shown. */
export function faultsOf(from: Field, problems: readonly Problem[], skipped = 0): Fault[] {
  return problems.flatMap(({ path, message, branches }) => {
    let field = from;
    let depth = 0;
    for (const name of path) {
      const named = field.children.filter((it) => it.name === name);
      const child = named.find((it) => it.isSet) ?? named[0];
      if (!child) break;
      field = child;
      depth++;
    }
    const rest = path.slice(depth);
    // The server cannot tell which branch was meant, and the form can.
    const { taken } = field.variant;
    const at = taken.findIndex(
      (it, index) => index >= (depth > 0 ? 0 : skipped) && it.union.length === branches?.length,
    );
    const meant = rest.length === 0 && branches?.[taken[at]?.index ?? -1];
    if (meant && meant.length > 0) return faultsOf(field, meant, at + 1);
    const isOfKey = field.role === 'row' && rest.length === 0 && OF_KEYS.test(message);
    const subject = showPath(rest) || (field.role === 'root' ? 'The arguments' : isOfKey ? 'This' : '');
    return [{ path: field.path, message: sentence(subject, message), isOfKey }];
  });
}

export function sentence(subject: string, message: string): string {
  if (subject) return `${subject} ${message}.`;
  return /^(is|has|does|fits|takes) /.test(message)
    ? `This ${message}.`
    : `${message[0]?.toUpperCase()}${message.slice(1)}.`;
}

/** The faults that an edit at `path` leaves standing: not those within it, whose rows may have moved, nor those around it. */
export function faultsAfterEdit(path: Path, faults: Fault[]): Fault[] {
  return faults.filter((fault) => fault.path.some((step, index) => index < path.length && step !== path[index]));
}
