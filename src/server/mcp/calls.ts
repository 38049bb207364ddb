import { Failure } from '../../base/failures.js';
import { valueAt } from '../../base/json.js';
import type { Catalog } from '../../catalog/model.js';
import { type Call, cancel, isMeta, type Outcome } from '../../runtime/call.js';
import type { Runtime } from '../../runtime/invoke.js';
import { leftOut } from '../../runtime/scheduling.js';
import { type Era, type Request, refuseMirrors } from './eras.js';
import { errorReply, INVALID_PARAMS, openResult, type Reply } from './json-rpc.js';
import { type InBatch, keysOf } from './keys.js';
import type { Peer } from './peer.js';
import { reporter } from './progress.js';
import type { Replies } from './replies.js';
import { ToolViews } from './results.js';
import { RunningCalls } from './running-calls.js';

/** Turns MCP's requests into calls, and knows which are under way. */
export class Calls {
  readonly #running = new RunningCalls();
  readonly #views: ToolViews;

  constructor(
    catalog: Catalog,
    private readonly runtime: Runtime,
    private readonly replies: Replies,
  ) {
    this.#views = new ToolViews(catalog);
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
    const slot = this.#running.add(call, request.id);
    try {
      const outcome = await this.runtime.invoke(call);
      return call.isCancelled ? undefined : present(outcome);
    } finally {
      this.#running.release(slot);
      call.onProgress = undefined;
    }
  }

  async callTool(request: Request, era: Era, peer: Peer, batch?: InBatch): Promise<Reply | undefined> {
    const { id, params } = request;
    const { caller, headers, idempotencyKey, query } = peer;
    const { name } = params;
    if (typeof name !== 'string') return errorReply(200, id, INVALID_PARAMS, "params.name must be a tool's name.");
    const call = callOf(request, peer, name, params.arguments ?? {});
    call.idempotencyKey = idempotencyKey;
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
      const outcome = await this.runtime.invoke(call);
      if (call.isCancelled) return undefined;
      // Where the inner tool is unknown, the tool that was called is not, and the model is to read the answer.
      if (outcome instanceof Failure && outcome.code === 'not_found' && !isMeta(call))
        return errorReply(200, id, INVALID_PARAMS, outcome.message);
      const text =
        openResult(id) + this.#views.present(outcome, call.isReplay, !call.indirect) + this.replies.endings[era].result;
      if (outcome instanceof Failure) return { status: 200, text, failure: outcome };
      const { tool } = outcome;
      const without =
        batch &&
        ((reason: string, advice: string) =>
          openResult(id) + this.#views.present(leftOut(tool, reason, advice)) + this.replies.endings[era].result);
      return { status: 200, text, without };
    } finally {
      this.#running.release(slot);
      call.onProgress = undefined;
    }
  }
}

function callOf(request: Request, peer: Peer, name: string, args: unknown): Call {
  const { params } = request;
  const call: Call = {
    caller: peer.caller,
    surface: 'mcp',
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
    call.onProgress = reporter(progressToken, peer);
  peer.onCall(call);
  return call;
}
