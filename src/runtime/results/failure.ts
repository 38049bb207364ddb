import { Failure } from '../../base/failures.js';
import { CLOSE, OPEN } from '../fence.js';

const GAP_ROOM = 60;

/** Cuts the middle out of a message, since its end says what was done. Text that was fenced stays fenced. */
export function shortened(failure: Failure, limit: number): Failure {
  const { code, message, details } = failure;
  const room = limit - `${code}: `.length;
  if (message.length <= room) return failure;
  const half = Math.floor((room - OPEN.length - CLOSE.length - GAP_ROOM) / 2);
  const head = message.slice(0, edgeNear(message, half, 'before'));
  const from = edgeNear(message, message.length - half, 'after');
  const gap = `\n[${from - head.length} characters are left out]\n`;
  const tail = (endsInFence(message.slice(0, from)) ? OPEN : '') + message.slice(from);
  return new Failure(code, head + (endsInFence(head) ? CLOSE : '') + gap + tail, details);
}

const endsInFence = (text: string): boolean => text.lastIndexOf(OPEN) > text.lastIndexOf(CLOSE);

/** A place that splits neither a marker nor a surrogate pair. */
function edgeNear(text: string, at: number, side: 'before' | 'after'): number {
  for (const marker of [OPEN, CLOSE]) {
    const start = text.lastIndexOf(marker, at - 1);
    if (start >= 0 && start + marker.length > at) return side === 'before' ? start : start + marker.length;
  }
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + (side === 'before' ? -1 : 1) : at;
}
