import { Failure } from '../../base/failures.js';
import type { Steps } from '../../base/steps.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { partsAt } from '../../catalog/pick.js';
import { declarationsOf } from '../../schema/applies.js';
import { resolver } from '../../schema/references.js';
import type { Outcome } from '../call.js';
import { escapeFenceMarkers, FENCE_LENGTH } from '../fence.js';
import type { Success } from '../served-tool.js';
import { type Attachment, jsonOf, lengthOf, withJson } from './attachments.js';
import { Cutter } from './cut.js';
import { mayHoldFile, withoutFiles } from './files.js';
import { noteOn, type Omissions, type Remedy } from './note.js';
import { isPosition, picked } from './pick.js';
import { Spans } from './spans.js';

export interface Request {
  limit: number;
  pick: string[];
  offset: number;
  remedy: Remedy;
  attachments: Attachment[];
}

/** The room for a note on one cut, and the least and the most that are set aside for any note. */
const [USUAL_NOTE, MIN_NOTE, MAX_NOTE] = [340, 660, 2500];
/** The levels of detail that a note tries, until it fits. */
const DEPTHS = [Infinity, 32, 4, 1, 0];
/** With less room than this, attached texts get none. */
const MIN_SHARED_ROOM = 1000;

/** The success with what a model is shown of it. Only a read is refused: a write has been done, and must say so. */
export function* fitted(success: Success, catalog: Catalog, request: Request): Steps<Outcome> {
  const { tool } = success;
  const { limit, pick, offset, remedy } = request;
  const isTrusted = tool.trusted === true;
  const sizeOf = (json: string) => (isTrusted ? json : escapeFenceMarkers(json)).length;
  const available = limit - (isTrusted ? 0 : FENCE_LENGTH);

  const texts: string[] = [];
  for (const it of request.attachments) texts.push((yield* readable(jsonOf(it, isTrusted), () => false)).json);
  const { spans, missed } = yield* picked(yield* readable(success.json, bytesIn(tool, catalog)), pick, texts);
  const remark = missed === undefined ? undefined : `pick[${missed}] matches nothing in the result.`;
  if (remark && tool.class === 'read')
    return new Failure('unprocessable', `${remark} Call without it to see what there is.`);
  const applied = pick.slice(0, missed);

  // What is attached comes with the first page only, but takes the same room on each, so that offsets mean the same.
  const attached = applied.some(isPosition)
    ? []
    : request.attachments.map((it, index) => withJson(it, texts[index] as string, isTrusted));
  const isFirst = offset === 0 && !applied.some(isPosition);
  const size = spans.json.length > available ? spans.json.length : sizeOf(spans.json);
  const show = (json: string, note: string, kept: Attachment[]): Success => ({
    ...success,
    shown: { json, note, blocks: isFirst ? replaced(success, request.attachments, kept) : undefined },
  });
  if (offset === 0 && !remark && size + lengthOf(attached) <= available) return show(spans.json, '', attached);

  const noteRoom = Math.min(Math.max(Math.floor(limit / 8), MIN_NOTE), MAX_NOTE);
  const shared = available - noteRoom;
  const share = shared < MIN_SHARED_ROOM ? 0 : Math.max(Math.floor(shared / 2), shared - size);
  const { kept, first } = yield* leading(attached, texts, share, isTrusted, sizeOf);
  const room = shared - lengthOf(kept);
  const attachments = isFirst && first < attached.length ? { first, count: attached.length } : undefined;

  // Most notes are short, so the first try gives the result the rest of their room.
  for (let spare = noteRoom - USUAL_NOTE; ; spare = 0) {
    const cutter = new Cutter(spans, sizeOf, room, spare);
    const json = yield* cutter.cut(offset, isPosition(applied.at(-1) ?? ''));
    const omissions: Omissions = {
      cuts: cutter.cuts,
      shown: json.length,
      whole: spans.json.length,
      attachments,
      remark,
    };
    const refusal = tool.class === 'read' && refuseOffset(offset, omissions);
    if (refusal) return refusal;
    const left = available - sizeOf(json) - lengthOf(kept);
    const notes = (spare > 0 ? DEPTHS.slice(0, 1) : DEPTHS).map((depth) => noteOn(omissions, remedy, depth));
    const note = notes.find((it) => it.length <= left);
    if (note !== undefined || spare === 0) return show(json, note ?? (notes.at(-1) as string), kept);
  }
}

function* readable(json: string, isDeclared: (keys: string[]) => boolean): Steps<Spans> {
  const spans = yield* Spans.of(json);
  const described = mayHoldFile(json) ? yield* withoutFiles(spans, isDeclared) : json;
  return described === json ? spans : yield* Spans.of(described);
}

/** Makes the function that says whether the tool's output schema has bytes under some keys. */
function bytesIn({ output }: Tool, catalog: Catalog): (keys: string[]) => boolean {
  const resolve = resolver(output ?? {}, catalog.schemas);
  return (keys) =>
    keys
      .reduce((parts, key) => partsAt(declarationsOf(parts, key), resolve), partsAt([output], resolve))
      .some((part) => /^base64/.test(`${part.contentEncoding}`) || part.format === 'byte' || part.format === 'binary');
}

/** The attachments that fit, and the start of the next. `first` is the first that is not whole. */
function* leading(
  attached: Attachment[],
  texts: string[],
  room: number,
  isTrusted: boolean,
  sizeOf: (json: string) => number,
): Steps<{ kept: Attachment[]; first: number }> {
  let left = room;
  for (const [first, attachment] of attached.entries()) {
    const length = lengthOf([attachment]);
    if (length > left) {
      const kept = attached.slice(0, first);
      const own = left - lengthOf([withJson(attachment, '""', isTrusted)]);
      if (own < MIN_SHARED_ROOM / 10) return { kept, first };
      const start = yield* new Cutter(yield* Spans.of(texts[first] as string), sizeOf, own).cut(0, true);
      return { kept: [...kept, withJson(attachment, start, isTrusted)], first };
    }
    left -= length;
  }
  return { kept: attached, first: attached.length };
}

/** The blocks in their order, with each attachment as it was kept. */
function replaced({ blocks }: Success, attachments: Attachment[], kept: Attachment[]): Success['blocks'] {
  const forms = new Map(attachments.map((it, index) => [it as unknown, kept.slice(index, index + 1)]));
  return blocks?.flatMap((block) => forms.get(block) ?? [block]);
}

function refuseOffset(offset: number, { cuts }: Omissions): Failure | undefined {
  const cut = cuts.find((it) => it.from > 0);
  if (offset === 0 || (cut && offset <= cut.total)) return undefined;
  const reason = cut ? `is past the end of the ${cut.kind}, at ${cut.total}` : 'finds no list or text to skip in';
  return new Failure('unprocessable', `offset ${offset} ${reason}.`);
}
