import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { shorten } from '../../base/words.js';
import type { Catalog, ListMode } from '../../catalog/model.js';
import { EXPORTS, type ExportName, ITEM_FORMATS } from '../../dialects/formats.js';
import type { ItemFormat } from '../../dialects/providers/provider.js';
import { type Answer, type Fetch, type Request, rpc, send, TIMEOUT_MS } from './requests.js';
import type { Credential, Target, Wanted } from './target.js';

interface ListedItem {
  item: JsonObject;
  schema: unknown;
  isStrict: boolean;
}

export type Route = 'agent' | 'actions' | 'mcp';

interface CallOptions extends Pick<Request, 'secret' | 'idempotencyKey'> {
  route: Route;
  /** Without it, the server's own. */
  mode?: ListMode;
}

/** Ends a check that does not hold. */
export class CheckFailed extends Error {
  constructor(
    message: string,
    readonly answer?: Answer,
  ) {
    super(message);
  }
}

/** Ends a check that cannot be run. */
export class CheckSkipped extends Error {}

/** What the checks of all tools share. */
export class Session {
  readonly #remembered = new Map<string, unknown>();

  constructor(
    readonly catalog: Catalog,
    readonly target: Target,
    readonly seed: number,
    private readonly fetch: Fetch,
  ) {}

  send(request: Request): Promise<Answer> {
    return send(this.fetch, this.target.url, request);
  }

  askMcp({ secret }: Credential, method: string, params: object = {}): Promise<Answer> {
    return this.send({ path: '/v1/mcp', secret, body: rpc(method, params) });
  }

  /** One of each that is wanted. A deployed server gives the same for all, and that is tried only once. */
  async credentials(...wanted: Wanted[]): Promise<Set<Credential>> {
    return new Set(await Promise.all(wanted.map((it) => this.target.credential(it))));
  }

  /** One with every scope, one with none, and one for each preset. */
  usualCredentials(): Promise<Set<Credential>> {
    const presets = Object.values(this.catalog.presets).map(({ scopes }) => ({ scopes }));
    return this.credentials({}, { scopes: [] }, ...presets);
  }

  /** On MCP, the answer's status and code are those that the tool surface gives for the same outcome. */
  async call(name: string, input: unknown, { route, mode, ...common }: CallOptions): Promise<Answer> {
    const query = mode ? `?mode=${mode}` : '';
    if (route !== 'mcp') {
      const answer = await this.send({
        ...common,
        path: route === 'agent' ? `/v1/ai/tools/${name}/call${query}` : `/v1/actions/${name}`,
        body: input,
      });
      return answer.status === 202 ? this.#follow(answer) : answer;
    }

    const answer = await this.send({
      ...common,
      path: `/v1/mcp${query}`,
      body: rpc('tools/call', { name, arguments: input }),
    });
    if (valueAt(answer.body, ['error', 'code']) === -32602) return { ...answer, code: 'not_found' };
    const text = String(valueAt(answer.body, ['result', 'content', 0, 'text']));
    const [, code, message = ''] =
      (valueAt(answer.body, ['result', 'isError']) === true && /^(\w+): (.*)/s.exec(text)) || [];
    return code ? { ...answer, code, message } : answer;
  }

  /** Waits for the task that a call has become. One that takes longer than any other call may is cancelled. */
  async #follow(started: Answer): Promise<Answer> {
    const { secret } = started.request;
    const path = `/v1/tasks/${valueAt(started.body, ['task', 'id'])}`;
    if (!started.headers.get('location')?.endsWith(path))
      throw new CheckFailed('An answer 202 must give its task as its Location.', started);
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; ) {
      const ended = await this.send({ path: `${path}?wait=5`, secret });
      const { task: state, data, error } = isObject(ended.body) ? ended.body : ({} as JsonObject);
      if (!state) throw new CheckFailed(`The call's task could not be fetched: ${summary(ended)}`, ended);
      if (data === undefined && !isObject(error)) continue;
      const body = isObject(error) ? error : { data };
      const { status = 200, code, message = '' } = body as Partial<Answer>;
      return { ...started, status, code, message, body, text: JSON.stringify(body), task: { path, ended } };
    }
    await this.send({ path: `${path}/cancel`, secret, body: {} });
    throw new CheckSkipped('Its task had not ended after five minutes, and was cancelled.');
  }

  /** Lists and documents are as large as the catalog, so each is fetched once and not once for each tool. */
  once<T>(key: string, make: () => T): T {
    if (!this.#remembered.has(key)) this.#remembered.set(key, make());
    return this.#remembered.get(key) as T;
  }

  /** The items of a list by name: the REST list of an export, or without one MCP's. */
  list(
    { secret }: Credential,
    name?: ExportName,
    mode: ListMode = 'all',
  ): Promise<{ answer: Answer; items: Map<unknown, ListedItem> }> {
    const query = name && `format=${name.replace('-strict', '&strict=true')}`;
    return this.once(`list ${secret} ${query} ${mode}`, async () => {
      const answer = await this.send(
        query === undefined
          ? { path: `/v1/mcp?mode=${mode}`, secret, body: rpc('tools/list', {}) }
          : { path: `/v1/ai/tools?${query}&mode=${mode}`, secret },
      );
      const items = valueAt(answer.body, query === undefined ? ['result', 'tools'] : ['data']);
      if (!Array.isArray(items) || !items.every(isObject))
        throw new CheckFailed(`A list was expected, and the server answered ${summary(answer)}`, answer);
      const { paths } = ITEM_FORMATS[EXPORTS[name ?? 'mcp'].item] as ItemFormat;
      const read = (item: JsonObject): ListedItem => ({
        item,
        schema: valueAt(item, paths.schema),
        isStrict: paths.strict !== undefined && valueAt(item, paths.strict) === true,
      });
      return { answer, items: new Map(items.map((item) => [valueAt(item, paths.name), read(item)])) };
    });
  }
}

export function summary({ status, code, message, text }: Answer): string {
  return shorten(code ? `${status} ${code}: ${message}` : `${status}: ${text}`, 400);
}
