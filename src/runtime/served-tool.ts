import type { Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import type { Tool } from '../catalog/model.js';
import { resultPicker } from '../catalog/pick.js';
import { SMALL_BYTES } from '../limits/limits.js';
import { methodOf } from '../methods/registry.js';
import { showProblems } from '../schema/problems.js';
import { resolver } from '../schema/references.js';
import type { Schemas } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';
import type { CheckRunner } from '../workers/patterns/runner.js';
import { ArgumentReader, type Arguments } from './arguments.js';
import type { Bindable } from './caller.js';
import { type Block, hasContent } from './content.js';
import { CallContext, type Context } from './context.js';
import { NotImplemented } from './errors.js';
import type { Surface } from './gate.js';
import { writeResult } from './result.js';

export type Implementation = (input: JsonObject, context: Context<unknown>) => unknown;

export interface Success {
  tool: Tool;
  /** The result, serialised once for every surface. */
  json: string;
  blocks?: Block[];
  /** What a model is given in their place, if that differs. The note goes outside the fence. */
  shown?: { json: string; note: string; blocks?: Block[] };
}

/** Imports a handler's module. */
export type HandlerLoader = () => Promise<unknown>;

export interface Loaded {
  run: Implementation;
  /** It records its own effects, step by step. A handler is taken for one step. */
  recordsEffects?: boolean;
  /** Takes the project's secrets out of a result's JSON. */
  scrub?(json: string): string;
}

/** Where a call may be held back for other work. */
interface Pace {
  /** Between the tool's work and the writing of its result. */
  beforeResult(): Eventually<void>;
  /** Between the steps of checking a large result, of `size` characters. */
  pause(size: number): Eventually<void>;
}

/** A tool with what it takes to run it. All of that is made on the tool's first call, so unused tools cost nothing. */
export class ServedTool {
  #arguments: ArgumentReader | undefined;
  #output: Validator | undefined;
  #loaded: Loaded | undefined;
  #pick: ((result: unknown) => unknown) | undefined;

  constructor(
    readonly definition: Tool,
    private readonly shared: Schemas,
    private readonly load: () => Promise<Loaded>,
    private readonly runCheck: CheckRunner,
    private readonly isTenantDefined = false,
  ) {}

  read(sent: unknown, surface: Surface): Eventually<Arguments | Failure> {
    return this.runCheck(this.definition.input, sent, (value) => this.#reader.read(value, surface));
  }

  /** The bound arguments that a call of `caller`'s is given. */
  async boundFor(caller: Bindable): Promise<JsonObject> {
    const bound = {};
    await this.#reader.bind(bound, caller);
    return bound;
  }

  /** With `isBound`, `input` has its bound arguments already. */
  async run(input: JsonObject, context: CallContext, pace: Pace, isBound = false): Promise<Success> {
    const binding = !isBound && this.#reader.bind(input, context.caller);
    if (binding) await binding;
    this.#loaded ??= await this.load();
    const { run, scrub } = this.#loaded;
    const tool = this.definition;
    if (!this.#loaded.recordsEffects) context.effects?.begin();
    let returned: unknown;
    try {
      returned = await run(input, context);
    } finally {
      const closing = CallContext.close(context);
      if (closing) await closing;
    }
    context.effects?.complete();
    const turn = pace.beforeResult();
    if (turn) await turn;
    const content = hasContent(returned) ? returned : undefined;
    const picked = this.#picked(content ? content.result : returned);
    const { data, json: written, blocks } = writeResult(picked, content, tool, context);
    const isLarge = written.length >= SMALL_BYTES;
    if (isLarge) await pace.pause(written.length);
    const withoutTokens = context.actor ? context.actor.scrubJson(written) : written;
    const json = scrub ? scrub(withoutTokens) : withoutTokens;
    if (tool.output) {
      // What callers get is checked: a Date is a string there.
      const result = json === written ? data : JSON.parse(json);
      const checked = this.runCheck(tool.output, result, (it) => this.#faultOf(it));
      const fault = checked instanceof Promise ? await checked : checked;
      // A service's reply is not the tool's to get right, so one that misses the schema is logged and still returned.
      if (fault && methodOf(tool)?.relaysReply) context.log.warn(fault.message);
      else if (fault) throw new Error(fault.message);
    }
    if (isLarge) await pace.pause(written.length);
    return { tool, json, blocks };
  }

  /** A stored result as it may be given today: a `pick` that was deployed since then holds for it too. */
  replay({ json, blocks }: Omit<Success, 'tool'>): Success {
    const tool = this.definition;
    if (!tool.pick) return { tool, json, blocks };
    return { tool, json: JSON.stringify(this.#picked(JSON.parse(json))), blocks: methodOf(tool) ? undefined : blocks };
  }

  #picked(result: unknown): unknown {
    const { pick, output } = this.definition;
    if (!pick) return result;
    this.#pick ??= resultPicker(pick, output, resolver(output ?? {}, this.shared));
    return this.#pick(result);
  }

  get #reader(): ArgumentReader {
    this.#arguments ??= new ArgumentReader(this.definition, this.shared, this.isTenantDefined);
    return this.#arguments;
  }

  #faultOf(result: unknown): Failure | undefined {
    this.#output ??= new Validator(this.definition.output ?? {}, { shared: this.shared });
    const problems = this.#output.problems(result);
    if (problems.length === 0) return undefined;
    return new Failure('internal_error', `The result breaks the output schema: ${showProblems(problems, 'it')}.`);
  }
}

export async function loadHandler({ handler: path }: Tool, load: HandlerLoader | undefined): Promise<Loaded> {
  if (!load) throw new NotImplemented();
  const handler = defaultExport(await load());
  if (typeof handler !== 'function') throw new Error(`${path} has no function as its default export.`);
  return { run: handler as Implementation };
}

/** Node gives a CommonJS module's exports, with their own `default`, as the default export. */
export function defaultExport(module: unknown): unknown {
  const exported = (module as { default?: { default?: unknown } }).default;
  return exported?.default ?? exported;
}
