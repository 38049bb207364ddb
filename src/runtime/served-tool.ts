import type { JsonObject } from '../catalog/json.js';
import type { Tool } from '../catalog/model.js';
import { showProblems } from '../catalog/problems.js';
import type { Schemas } from '../catalog/schema.js';
import { Validator } from '../catalog/validator.js';
import { ArgumentReader } from './arguments.js';
import { type Block, blocksOf, hasContent } from './content.js';
import type { Context } from './context.js';
import { NotImplemented } from './errors.js';

export type Implementation = (input: JsonObject, context: Context<unknown>) => unknown;

export interface Success {
  tool: Tool;
  /** The result, serialised once for every surface. */
  json: string;
  blocks?: Block[];
}

/** Imports a handler's module. */
export type HandlerLoader = () => Promise<unknown>;

export interface Loaded {
  run: Implementation;
  /** Takes the project's secrets out of a result's JSON. */
  scrub?(json: string): string;
}

/** A tool with what it takes to run it. It is made on the tool's first call, so unused tools cost nothing. */
export class ServedTool {
  readonly arguments: ArgumentReader;
  readonly #output: Validator | undefined;
  /** A service's reply is not the tool's to get right, so one that misses the schema is logged and still returned. */
  readonly #isRelaying: boolean;
  #loaded: Loaded | undefined;

  constructor(
    readonly definition: Tool,
    shared: Schemas,
    private readonly load: () => Promise<Loaded>,
  ) {
    this.arguments = new ArgumentReader(definition, shared);
    this.#output = definition.output && new Validator(definition.output, { shared });
    this.#isRelaying = Boolean(definition.http ?? definition.graphql ?? definition.soap ?? definition.grpc);
  }

  async run(input: JsonObject, context: Context<unknown>): Promise<Success> {
    this.arguments.bind(input, context.caller);
    this.#loaded ??= await this.load();
    const { run, scrub } = this.#loaded;
    const tool = this.definition;
    const returned = await run(input, context);
    const written = JSON.stringify(hasContent(returned) ? returned.result : returned) ?? 'null';
    const json = scrub ? scrub(written) : written;
    // The text is checked and not the object, since the text is what callers get: a Date is a string there.
    const problems = this.#output?.problems(JSON.parse(json));
    if (problems?.length) {
      const fault = `The result breaks the output schema: ${showProblems(problems, 'it')}.`;
      if (!this.#isRelaying) throw new Error(fault);
      context.log.warn(fault);
    }
    return {
      tool,
      json,
      blocks: hasContent(returned) ? blocksOf(returned, tool.trusted === true) : undefined,
    };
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
