import { andThen, type Eventually } from '../../base/eventually.js';
import { Failure, INVALID_ARGUMENTS } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../../catalog/model.js';
import { CALL_READ_TOOL, CALL_WRITE_TOOL, META_TOOLS, RUN_CODE } from '../../exports/modes.js';
import { runProjectCheck } from '../../workers/patterns/runner.js';
import { type Call, callOf, type Outcome } from '../call.js';
import type { Caller } from '../caller.js';
import type { CallContext } from '../context.js';
import type { Surface } from '../gate.js';
import type { RuntimeParts } from '../parts.js';
import { type Loaded, ServedTool } from '../served-tool.js';
import { indirections } from './indirection.js';
import { searchRunner } from './search-tools.js';

interface Invoker {
  find(caller: Caller, name: string, surface: Surface): Eventually<Tool | Failure>;
  invoke(call: Call): Promise<Outcome>;
}

interface Wrapped {
  name: string;
  arguments?: JsonObject;
  pick?: string[];
  offset?: number;
}

const BAD_OFFSET = new Failure('unprocessable', `${INVALID_ARGUMENTS}offset must be at least 0.`);

function refuse(call: Call, failure: Failure): void {
  call.arguments = failure;
}

/** The usual call needs no decoding, which would walk the inner tool's arguments a second time. */
function isBare(sent: unknown): sent is Wrapped {
  return isObject(sent) && typeof sent.name === 'string' && isObject(sent.arguments) && Object.keys(sent).length === 2;
}

/** The meta tools, which the modes `search` and `code` list in place of a catalog. */
export class Modes {
  readonly #served: Map<Tool, ServedTool>;
  readonly #indirections: ReturnType<typeof indirections>;

  constructor(
    private readonly parts: RuntimeParts,
    private readonly runtime: Invoker,
  ) {
    this.#indirections = indirections(parts.catalog);
    this.#served = new Map([...META_TOOLS.search, ...META_TOOLS.code].map((tool) => [tool, this.#serve(tool)]));
  }

  /**
   * Makes a call of `call_read_tool` or `call_write_tool` the call that it stands for, so that it passes invoke once.
   * If it stands for none, it is refused there as the meta tool's own.
   */
  unwrap(call: Call): Eventually<void> {
    const tool = META_TOOLS[call.mode ?? 'all'].find(({ name }) => name === call.name);
    if (!tool) return;
    call.metaTool = this.#served.get(tool) as ServedTool;
    if ((tool !== CALL_READ_TOOL && tool !== CALL_WRITE_TOOL) || call.arguments instanceof Failure) return;
    if (isBare(call.arguments)) return this.#redirect(call, tool, call.arguments);
    return andThen(call.metaTool.read(call.arguments, call.surface), (read) =>
      read instanceof Failure
        ? refuse(call, read)
        : this.#redirect(call, tool, read.input as unknown as Wrapped, read.idempotencyKey),
    );
  }

  #redirect(call: Call, wrapper: Tool, wrapped: Wrapped, key?: string): Eventually<void> {
    const { name, arguments: inner = {}, pick, offset = 0 } = wrapped;
    if (offset < 0) return refuse(call, BAD_OFFSET);
    call.metaTool = undefined;
    call.indirect = wrapper === CALL_READ_TOOL ? this.#indirections.read : this.#indirections.write;
    call.name = name;
    call.arguments = inner;
    // A model that must send every argument sends an empty list for none.
    call.pick = pick?.length ? pick : undefined;
    call.offset = offset || undefined;
    if (key === undefined) return;
    return andThen(this.runtime.find(call.caller, name, call.surface), (tool) => {
      // A read takes no key.
      if (tool instanceof Failure || tool.class !== 'read') call.arguments = { ...inner, [IDEMPOTENCY_ARGUMENT]: key };
    });
  }

  #serve(tool: Tool): ServedTool {
    // Models leave out the arguments of a tool that needs none.
    const input = { ...tool.input, required: tool.input.required?.filter((name) => name !== 'arguments') };
    const load = () => (tool === RUN_CODE ? this.#loadScript() : this.#loadSearch());
    return new ServedTool({ ...tool, input }, {}, load, runProjectCheck);
  }

  async #loadSearch(): Promise<Loaded> {
    const run = searchRunner(await this.parts.searcher());
    return { run: (input, context) => run(input, callOf(context)) };
  }

  async #loadScript(): Promise<Loaded> {
    const { scriptRunner } = await import('../script/index.js');
    const { runtime } = this;
    const run = scriptRunner({ ...this.parts, find: runtime.find.bind(runtime), invoke: (it) => this.#fromScript(it) });
    return { recordsEffects: true, run: (input, context) => run(input, callOf(context), context as CallContext) };
  }

  /** Each counts as a request, or a script would multiply a credential's rate. */
  async #fromScript(call: Call): Promise<Outcome> {
    const { caller, requestId, surface, name } = call;
    const { refusal } = await this.parts.limiter.take(caller, 1);
    if (refusal) {
      this.parts.observer.refused({ requestId, route: surface, caller, tool: name }, refusal);
      return refusal;
    }
    call.indirect = this.#indirections.script;
    return this.runtime.invoke(call);
  }
}
