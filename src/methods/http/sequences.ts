// Sequential media types, which a tool gives and takes as lists.

import type { JsonObject } from '../../base/json.js';
import type { Sequence } from '../../base/media-types.js';
import type { Reply } from '../../outbound/messages.js';
import { parseReply, textOf } from '../../outbound/replies.js';
import { exactJson } from '../../schema/long-integers.js';

const RECORD = '\x1e';

export function writeSequence(items: unknown[], sequence: Exclude<Sequence, 'events'>): string {
  return items.map((item) => `${sequence === 'records' ? RECORD : ''}${exactJson(item)}\n`).join('');
}

export async function readSequence(reply: Reply, sequence: Sequence): Promise<unknown[]> {
  const text = textOf(reply);
  if (sequence === 'events') return eventsIn(text);
  const items: unknown[] = [];
  for (const item of text.split(sequence === 'records' ? RECORD : '\n')) {
    const turn = reply.lease?.pause();
    if (turn) await turn;
    if (item.trim() !== '') items.push(await parseReply(item, reply.lease));
  }
  return items;
}

/** Each with the fields that it states. As in a browser, one without data or a blank line after it is no event. */
function eventsIn(text: string): JsonObject[] {
  const events: JsonObject[] = [];
  let event: JsonObject = {};
  for (const line of text.split(/\r\n|\r|\n/).slice(0, -1)) {
    const [, field, value = ''] = /^([^:]*)(?:: ?(.*))?$/s.exec(line) ?? [];
    if (field === 'data') event.data = event.data === undefined ? value : `${event.data}\n${value}`;
    else if (field === 'event' || field === 'id') event[field] = value;
    else if (field === 'retry' && /^\d{1,15}$/.test(value)) event.retry = Number(value);
    else if (line === '') {
      if (event.data !== undefined) events.push(event);
      event = {};
    }
  }
  return events;
}
