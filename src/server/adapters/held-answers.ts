import type { ServerResponse } from 'node:http';
import { atEndOfRound } from '../../base/end-of-round.js';

/** A held answer still counts among its caller's open requests, and more than this gains nothing. */
const MAX_HELD = 32;

const held: ServerResponse[] = [];

/**
 * Sends a corked answer with the others of this round of the event loop. A trip into the kernel after each call would
 * push toolc's code out of the processor's caches before the next.
 */
export function sendWithOthers(response: ServerResponse): void {
  const count = held.push(response);
  if (count === 1) atEndOfRound(sendHeld);
  else if (count === MAX_HELD) sendHeld();
}

export function sendNow(response: ServerResponse): void {
  response.uncork();
  response.end();
}

function sendHeld(): void {
  for (const response of held.splice(0)) sendNow(response);
}
