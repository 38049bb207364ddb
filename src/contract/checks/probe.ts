import { randomUUID } from 'node:crypto';
import { INVALID_ARGUMENTS } from '../../base/failures.js';
import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { shorten } from '../../base/words.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { EXPORTS, type ExportName, ITEM_FORMATS } from '../../dialects/formats.js';
import type { ItemFormat } from '../../dialects/providers/provider.js';
import { refuseScopes } from '../../runtime/gate.js';
import { simpler } from '../samples/edits.js';
import { type Inputs, inputsFor } from './inputs.js';
import { type Answer, type Fetch, type Request, rpc, send } from './requests.js';
import type { Credential, Target } from './target.js';

interface ListedItem {
  item: JsonObject;
  schema: unknown;
  isStrict: boolean;
}

export type Route = 'agent' | 'actions' | 'mcp';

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

/** No tool takes this, whatever its schema is on the server: arguments are an object. */
export const NEVER_VALID: unknown = ['not', 'arguments'];
const MAX_SHRINKS = 100;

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

  /** Lists and documents are as large as the catalog, so each is fetched once and not once for each tool. */
  once<T>(key: string, make: () => T): T {
    if (!this.#remembered.has(key)) this.#remembered.set(key, make());
    return this.#remembered.get(key) as T;
  }

  /** The items of a list by name: the REST list of an export, or without one MCP's. */
  list({ secret }: Credential, name?: ExportName): Promise<{ answer: Answer; items: Map<unknown, ListedItem> }> {
    const query = name && `format=${name.replace('-strict', '&strict=true')}`;
    return this.once(`list ${secret} ${query}`, async () => {
      const answer = await this.send(
        query === undefined
          ? { path: '/v1/mcp', secret, body: rpc('tools/list', {}) }
          : { path: `/v1/ai/tools?${query}`, secret },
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

/** One tool under test. */
export class Probe {
  #inputs: Inputs | undefined;

  constructor(
    readonly tool: Tool,
    readonly session: Session,
  ) {}

  get inputs(): Inputs {
    this.#inputs ??= inputsFor(this.tool, this.session.catalog.schemas, this.session.seed);
    return this.#inputs;
  }

  /** The route that can run the tool. */
  get route(): Route {
    if (this.tool.class === 'operator') throw new CheckSkipped('No route runs an operator tool.');
    return this.tool.class === 'send' ? 'actions' : 'agent';
  }

  /** A credential that may call the tool, with the handler that it asks for. */
  async permitted(behaviour: 'real' | 'mock' | 'hostile' = 'mock'): Promise<Credential> {
    const canSend = this.route === 'actions';
    const credential = await this.session.target.credential({ canSend, behaviour });
    if (canSend && !credential.canSend) throw new CheckSkipped('A send tool is not called on a deployed server.');
    const refusal = refuseScopes({ ...credential, limits: {} }, this.tool.scopes);
    if (refusal) throw new CheckSkipped(`The key cannot call it. ${refusal.message}`);
    return credential;
  }

  /** For a check that needs the tool to run. */
  skipIfConfirmed(): void {
    if (this.tool.confirm) throw new CheckSkipped('A person must confirm each call.');
  }

  /** Valid arguments, for a check that needs them. They go only where they can do no harm. */
  validInputs(): [JsonObject, ...JsonObject[]] {
    const { target } = this.session;
    const reason = target.inside ? undefined : target.whyNotReal(this.tool);
    if (reason) throw new CheckSkipped(reason);
    const [first, ...rest] = this.inputs.valid;
    if (!first) throw new CheckSkipped('No valid arguments could be made up. Give the tool an example.');
    return [first, ...rest];
  }

  /** On MCP, the answer's status and code are those that the tool surface gives for the same outcome. */
  async call(credential: Credential | undefined, input: unknown, route = this.route, key?: string): Promise<Answer> {
    const { name, class: kind } = this.tool;
    const common = { secret: credential?.secret, idempotencyKey: key ?? (kind === 'read' ? undefined : randomUUID()) };
    if (route !== 'mcp')
      return this.session.send({
        ...common,
        path: route === 'agent' ? `/v1/ai/tools/${name}/call` : `/v1/actions/${name}`,
        body: input,
      });

    const answer = await this.session.send({
      ...common,
      path: '/v1/mcp',
      body: rpc('tools/call', { name, arguments: input }),
    });
    if (valueAt(answer.body, ['error', 'code']) === -32602) return { ...answer, code: 'not_found' };
    const text = String(valueAt(answer.body, ['result', 'content', 0, 'text']));
    const [, code, message = ''] =
      (valueAt(answer.body, ['result', 'isError']) === true && /^(\w+): (.*)/s.exec(text)) || [];
    return code ? { ...answer, code, message } : answer;
  }

  /** Calls with each input, and ends the check with the smallest valid input that has a fault like the first one's. */
  async forAll(
    credential: Credential,
    inputs: JsonObject[],
    faultOf: (answer: Answer) => string | undefined,
  ): Promise<void> {
    const attempt = async (input: unknown) => {
      const answer = await this.call(credential, input);
      const fault = faultOf(answer);
      return fault === undefined ? undefined : new CheckFailed(fault, answer);
    };
    for (const input of inputs) {
      let broken = await attempt(input);
      if (!broken) continue;
      let candidates = simpler(input);
      for (let tries = 0, next = candidates.next(); !next.done && tries < MAX_SHRINKS; next = candidates.next()) {
        // Each try of a call that timed out would take as long.
        if (broken.answer?.code === 'timeout') break;
        if (!this.inputs.source.validator.accepts(next.value)) continue;
        tries++;
        const smaller = await attempt(next.value);
        if (smaller && smaller.answer?.status === broken.answer?.status)
          [broken, candidates] = [smaller, simpler(next.value)];
      }
      throw broken;
    }
  }

  /** An answer in a few words, with what the log says of it. */
  describe(answer: Answer): string {
    const logged = this.session.target.inside?.errorOf(answer.headers.get('x-request-id') ?? '');
    return logged ? `${answer.status}: ${logged}` : summary(answer);
  }
}

export function summary({ status, code, message, text }: Answer): string {
  return shorten(code ? `${status} ${code}: ${message}` : `${status}: ${text}`, 400);
}

export function expectCode(answer: Answer, code: string, situation: string): void {
  if (answer.code !== code)
    throw new CheckFailed(
      `${situation} must be refused with ${code}, and the server answered ${summary(answer)}`,
      answer,
    );
}

/** Whether the arguments themselves were refused, and not the call by the tool. */
export function refusesArguments({ code, message }: Answer): boolean {
  return code === 'unprocessable' && message.startsWith(INVALID_ARGUMENTS);
}
