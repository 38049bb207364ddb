import type { ServerResponse } from 'node:http';
import { NodeExchange } from './adapters/node.js';
import type { Incoming } from './adapters/node-body.js';

export { type AnswerStream, errorBodyOf } from './base-exchange.js';

/** One request and its answer. */
export class Exchange extends NodeExchange {
  constructor(request: Incoming, response: ServerResponse, base: string, path: string, query: string, publicUrl?: URL) {
    super({ basePath: '', publicUrl }, request, response);
    Object.assign(this, { base, path, query });
  }
}
