import type { JsonObject } from '../../base/json.js';
import { unsendable } from '../../outbound/failures.js';
import type { Service } from '../../outbound/service.js';
import type { Field } from '../parameters.js';
import { fieldValue, inOnePiece, valueEncoder } from '../styles.js';
import type { HttpPlan } from './check.js';

/** No argument can leave its place in the path, or add a query or a fragment. */
export function pathOf({ segments }: HttpPlan, input: JsonObject, service: Service): string {
  let path = '';
  for (const parts of segments) {
    const fields = parts.filter((part) => typeof part !== 'string');
    for (const field of fields) refuseAbsent(field, input);
    const spanning = fields.find((field) => field.allowReserved);
    const written = parts
      .map((part) =>
        typeof part === 'string'
          ? part
          : inOnePiece(part, fieldValue(part, input, service), valueEncoder(part, 'path')),
      )
      .join('');
    // An id such as /subscriptions/1 brings the slash that the path has already.
    const segment = spanning ? written.replace(/^\//, '') : written;
    const [field] = fields;
    if (field && (/^(\.|%2e){0,2}$/i.test(segment) || (spanning && strays(segment))))
      throw unsendable((spanning ?? field).name, 'a segment of a path cannot be empty, "." or ".."');
    path += `/${segment}`;
  }
  return path;
}

/** A call does not get a default that would make it invalid, and the path without it would name something else. */
function refuseAbsent({ source }: Field, input: JsonObject): void {
  if ('env' in source) return;
  for (const part of source)
    if (typeof part !== 'string' && !Object.hasOwn(input, part[0] as string))
      throw unsendable(String(part[0]), 'the path needs it, and its default does not go with the other arguments');
}

/** Servers and their proxies may decode a path more than once, take `\` for `/`, and drop `;x` or spaces before they resolve it. */
function strays(segments: string): boolean {
  let text = segments;
  for (let round = 0; /%[\da-f]{2}/i.test(text); round++) {
    if (round === 4) return true;
    text = text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  }
  const pieces = text.normalize('NFKC').split(/[/\\]/);
  if (pieces.at(-1) === '') pieces.pop();
  return pieces.some((piece) => /^\.{0,2}$/.test(piece.replace(/[;?#\0].*|\s/gs, '')));
}
