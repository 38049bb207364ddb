import { Failure } from '../../base/failures.js';

export type FetchHandler = (request: Request) => Response | Promise<Response>;

/** As much of an `Exchange` as it takes to hand one over. */
interface Delegating {
  readonly method: string;
  readonly path: string;
  readonly query: string;
  readonly requestHeaders: NodeJS.Dict<string | string[]>;
  readBytes(limit: number): Promise<Buffer | Failure>;
  hasHeader(name: string): boolean;
  setHeader(name: string, value: string): void;
  appendHeader(name: string, value: string): void;
  send(status: number, body?: Buffer): void;
  fail(failure: Failure): void;
}

const NOT_IN_FETCH = new Set(['CONNECT', 'TRACE', 'TRACK']);
const LISTS = new Set(['set-cookie', 'vary']);

export async function delegate(exchange: Delegating, handler: FetchHandler, bodyLimit: number): Promise<void> {
  if (NOT_IN_FETCH.has(exchange.method))
    return exchange.fail(new Failure('method_not_allowed', `No route takes ${exchange.method}.`));
  const response = await handler(requestOf(exchange, bodyLimit));
  const body = response.body ? Buffer.from(await response.arrayBuffer()) : undefined;
  for (const [name, value] of response.headers) {
    if (LISTS.has(name)) exchange.appendHeader(name, value);
    else if (name.startsWith('access-control-') && exchange.hasHeader(name)) continue;
    else if (name !== 'transfer-encoding' && name !== 'connection') exchange.setHeader(name, value);
  }
  exchange.send(response.status, body);
}

function requestOf(exchange: Delegating, bodyLimit: number): Request {
  const { method, path, query } = exchange;
  // The origin is no client's to choose. `Exchange.site` has the one that can be trusted.
  const url = `http://toolc.invalid${path}${query && `?${query}`}`;
  const headers = new Headers();
  for (const [name, value] of Object.entries(exchange.requestHeaders))
    if (value !== undefined && name[0] !== ':') headers.set(name, String(value));
  if (method === 'GET' || method === 'HEAD') return new Request(url, { method, headers });

  // A body that a framework has parsed is written afresh, to another length.
  headers.delete('content-length');
  headers.set('transfer-encoding', 'chunked');
  const pull = async (body: ReadableStreamDefaultController<Uint8Array>) => {
    const bytes = await exchange.readBytes(bodyLimit);
    if (bytes instanceof Failure) return body.error(bytes);
    body.enqueue(bytes);
    body.close();
  };
  return new Request(url, {
    method,
    headers,
    body: new ReadableStream({ pull }, { highWaterMark: 0 }),
    duplex: 'half',
  });
}
