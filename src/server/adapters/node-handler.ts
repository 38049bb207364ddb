import type { ServerResponse } from 'node:http';
import type { Core } from '../core.js';
import { handle } from '../router.js';
import type { Incoming } from './node-body.js';

/** Answers one of Node's requests. With `next`, a path that is not toolc's is left to the application. */
export function handleNode(core: Core, request: Incoming, response: ServerResponse, next?: () => void): Promise<void> {
  return handle(core, request, response, next);
}
