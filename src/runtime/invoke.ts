import { Failure } from '../catalog/failures.js';
import { getOwn, type JsonObject } from '../catalog/json.js';
import { type Catalog, IDEMPOTENCY_ARGUMENT, type Tool } from '../catalog/model.js';
import type { Call, Outcome } from './call.js';
import type { Caller } from './caller.js';
import { CallContext } from './context.js';
import { isAnswerError } from './errors.js';
import { gate, type Surface } from './gate.js';
import type { Log } from './log.js';
import { type HandlerLoader, ServedTool } from './served-tool.js';

export interface RuntimeParts {
  catalog: Catalog;
  handlers: Record<string, HandlerLoader>;
  services: unknown;
  log: Log;
}

export const INTERNAL_ERROR = new Failure('internal_error', 'The server could not complete the request.');

/** The one way in which a tool is run. A surface turns its protocol into a `Call` and the `Outcome` back. */
export class Runtime {
  readonly #definitions: Map<string, Tool>;
  readonly #served = new Map<Tool, ServedTool>();

  constructor(private readonly parts: RuntimeParts) {
    this.#definitions = new Map(parts.catalog.tools.map((tool) => [tool.name, tool]));
  }

  /** The tool of that name, if the gate lets `caller` through to it. */
  find(caller: Caller, name: string, surface: Surface): Tool | Failure {
    const tool = this.#definitions.get(name);
    return gate(caller, tool, surface) ?? (tool as Tool);
  }

  async invoke(call: Call): Promise<Outcome> {
    const definition = this.find(call.caller, call.name, call.surface);
    if (definition instanceof Failure) return definition;
    const served = this.#serve(definition);

    if (call.idempotencyKey instanceof Failure) return call.idempotencyKey;
    const read =
      call.arguments instanceof Failure ? call.arguments : served.arguments.read(call.arguments, call.surface);
    if (read instanceof Failure) return read;
    if (definition.idempotency === 'required' && (call.idempotencyKey ?? read.idempotencyKey) === undefined) {
      const message = `This tool needs ${IDEMPOTENCY_ARGUMENT} (or an Idempotency-Key header): a unique string that a retry repeats.`;
      return new Failure('idempotency_key_required', message);
    }
    if (definition.confirm) {
      return new Failure('reauth_required', 'A person must confirm this call, and this server has no way to ask one.');
    }
    return this.#run(served, read.input, call);
  }

  #serve(tool: Tool): ServedTool {
    let served = this.#served.get(tool);
    if (served === undefined) {
      served = new ServedTool(tool, this.parts.catalog.schemas, getOwn(this.parts.handlers, tool.name));
      this.#served.set(tool, served);
    }
    return served;
  }

  #run(served: ServedTool, input: JsonObject, call: Call): Promise<Outcome> {
    const tool = served.definition;
    const context = new CallContext(call, this.parts.services, this.parts.log);
    call.abort = () => CallContext.abort(context, new DOMException('The call was cancelled.', 'AbortError'));
    return new Promise((resolve) => {
      const finish = (outcome: Outcome) => {
        clearTimeout(timer);
        resolve(outcome);
      };
      const timer = setTimeout(() => {
        const doubt = tool.class === 'read' ? '' : ' It may still have happened: check before repeating it.';
        const failure = new Failure('timeout', `The tool did not finish within ${tool.timeoutMs / 1000} s.${doubt}`);
        finish(failure);
        CallContext.abort(context, new DOMException(failure.message, 'TimeoutError'));
      }, tool.timeoutMs);
      served.run(input, context).then(finish, (error) => finish(failureOf(error, call, context)));
    });
  }
}

function failureOf(error: unknown, call: Call, context: CallContext): Failure {
  if (isAnswerError(error)) return new Failure(error.code, error.message);
  if (call.isCancelled) context.log.info('The call was cancelled', { error });
  else context.log.error('The tool failed', { error });
  return INTERNAL_ERROR;
}
