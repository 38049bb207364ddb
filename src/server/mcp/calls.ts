import { Failure } from '../../base/failures.js';
import { valueAt } from '../../base/json.js';
import { lazy } from '../../base/lazy.js';
import type { Catalog } from '../../catalog/model.js';
import type { Round } from '../../runtime/asking/round.js';
import { type Call, cancel, isMeta, type Outcome } from '../../runtime/call.js';
import type { Runtime } from '../../runtime/invoke.js';
import { resultOmitted } from '../../runtime/scheduling.js';
import { roundOf } from './asking/round-of.js';
import { BATCHING, type Era, type Request, refuseMirrors } from './eras.js';
import { invalidParams, openResult, type Reply } from './json-rpc.js';
import { type InBatch, keysOf } from './keys.js';
import type { Peer } from './peer.js';
import { progressReporter } from './progress.js';
import type { Replies } from './replies.js';
import { ToolViews } from './results.js';
import { RunningCalls } from './running-calls.js';
import { takesTasks, taskCreated, tasksRequired } from './tasks.js';

/** Kept, since every call of an older client that can be asked needs it. */
const legacy = lazy(() => import('./asking/legacy.js'));

/** Turns MCP's requests into calls, and knows which are under way. */
export class Calls {
  readonly #running = new RunningCalls();
  readonly #views: ToolViews;
  readonly #hasTasks: boolean;

  constructor(
    catalog: Catalog,
    private readonly runtime: Runtime,
    private readonly replies: Replies,
  ) {
    this.#views = new ToolViews(catalog);
    this.#hasTasks = catalog.tools.some((tool) => tool.task);
  }

  cancel({ caller }: Peer, id: unknown): void {
    const call = this.#running.find(caller, id);
    if (call) cancel(call);
  }

  /** Answers a request that a `read` tool serves, such as `resources/read`. A cancelled one gets no reply. */
  async read(
    request: Request & { era: Era; peer: Peer },
    name: string,
    args: unknown,
    present: (outcome: Outcome) => Promise<Reply | undefined> | Reply,
  ): Promise<Reply | undefined> {
    const call = callOf(request, request.peer, name, args);
    call.isWhole = true;
    const slot = this.#running.add(call, request.id);
    try {
      const round = roundOf(request, request.era, request.peer);
      let outcome = await this.#invoke(call, round, request, request.era, request.peer);
      if (isQuestion(outcome, call, request.era) && request.method !== 'completion/complete')
        outcome = await this.#replyTo(outcome, call, round, request);
      if (call.isCancelled) return undefined;
      return isReply(outcome) ? outcome : present(outcome);
    } finally {
      this.#running.release(slot);
      call.onProgress = undefined;
    }
  }

  async callTool(request: Request, era: Era, peer: Peer, batch?: InBatch): Promise<Reply | undefined> {
    const { id, params } = request;
    const { caller, headers, idempotencyKey, query } = peer;
    const { name } = params;
    if (typeof name !== 'string') return invalidParams(id, "params.name must be a tool's name.");
    const call = callOf(request, peer, name, params.arguments ?? {});
    call.idempotencyKey = idempotencyKey;
    if (this.#hasTasks) call.takesTask = takesTasks(request, era, peer);
    const round = roundOf(request, era, peer);
    const slot = this.#running.add(call, id);
    try {
      const unwrapping = this.runtime.unwrap(call, query);
      if (unwrapping) await unwrapping;
      // A client mirrors the arguments of the tool that it calls, and a meta tool asks for none.
      if (era === 'modern' && headers && query.format.dialect === 'mcp' && !isMeta(call)) {
        const found = this.runtime.find(caller, name, 'mcp');
        const tool = found instanceof Promise ? await found : found;
        const refusal =
          tool instanceof Failure ? undefined : refuseMirrors(request, this.#views.of(tool).mirrors, headers);
        if (refusal) return refusal;
      }
      if (typeof idempotencyKey === 'string') Object.assign(call, keysOf(call, idempotencyKey, batch));
      let outcome = await this.#invoke(call, round, request, era, peer);
      if (isQuestion(outcome, call, era)) outcome = await this.#replyTo(outcome, call, round, request);
      if (call.isCancelled) return undefined;
      if (isReply(outcome)) return outcome;
      if (call.task) return taskCreated(id, call.task, this.replies);
      if (outcome instanceof Failure && outcome.details.needsTask && era === 'modern' && !isMeta(call))
        return tasksRequired(id, outcome.message);
      // Where the inner tool is unknown, the tool that was called is not, and the model is to read the answer.
      if (outcome instanceof Failure && outcome.code === 'not_found' && !isMeta(call))
        return invalidParams(id, outcome.message);
      const members = this.#views.present(outcome, call.isReplay, !call.indirect, takesLinks(era, peer));
      const text = openResult(id) + this.replies.close(members, era, this.#views.hasMeta(outcome, !call.indirect));
      if (outcome instanceof Failure) return { status: 200, text, failure: outcome };
      const { tool } = outcome;
      const without =
        batch &&
        ((reason: string, advice: string) =>
          openResult(id) + this.#views.present(resultOmitted(tool, reason, advice)) + this.replies.endings[era].result);
      return { status: 200, text, without };
    } finally {
      this.#running.release(slot);
      call.onProgress = undefined;
    }
  }

  /** Gives a reply in place of an outcome if the client has more to do, or has answered wrongly. */
  #invoke(call: Call, round: Round | undefined, request: Request, era: Era, peer: Peer): Promise<Outcome | Reply> {
    const { runtime } = this;
    if (!round) return runtime.invoke(call);
    call.asker = round;
    if (era === 'legacy') return legacy().then((it) => it.invokeAsking(runtime, round, call, peer));
    const { requestState, inputResponses } = request.params;
    if (requestState === undefined && inputResponses === undefined) return runtime.invoke(call);
    return import('./asking/modern.js').then(
      async ({ takeAnswers }) => (await takeAnswers(runtime.parts, round, call, request)) ?? runtime.invoke(call),
    );
  }

  async #replyTo(question: Failure, call: Call, round: Round | undefined, request: Request): Promise<Failure | Reply> {
    const { replyTo } = await import('./asking/modern.js');
    return replyTo(question, this.runtime.parts, round, call, request, this.replies);
  }
}

/** A script's calls cannot ask, whatever its client can do, so there the model is told. */
function isQuestion(outcome: Outcome | Reply, call: Call, era: Era): outcome is Failure {
  return outcome instanceof Failure && outcome.details.question !== undefined && era === 'modern' && !call.metaTool;
}

/** The first version has no such block, and its clients refuse a result that holds one. They send no version header. */
function takesLinks(era: Era, { headers, client }: Peer): boolean {
  return era === 'modern' || (headers?.['mcp-protocol-version'] ?? client?.version ?? BATCHING) !== BATCHING;
}

const isReply = (it: Outcome | Reply): it is Reply => 'text' in it;

function callOf(request: Request, peer: Peer, name: string, args: unknown): Call {
  const { params } = request;
  const call: Call = {
    caller: peer.caller,
    surface: peer.surface ?? 'mcp',
    name,
    arguments: args,
    idempotencyKey: undefined,
    requestId: peer.requestId,
    via: peer.exchange,
    traceCarrier: peer.headers,
    message: request,
  };
  const progressToken = params._meta && valueAt(params._meta, ['progressToken']);
  if (typeof progressToken === 'string' || typeof progressToken === 'number')
    call.onProgress = progressReporter(progressToken, peer);
  peer.onCall(call);
  return call;
}
