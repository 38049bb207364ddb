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

/** A tool with what it takes to run it. It is made on the tool's first call, so unused tools cost nothing. */
export class ServedTool {
  readonly arguments: ArgumentReader;
  readonly #output: Validator | undefined;
  #implementation: Implementation | undefined;

  constructor(
    readonly definition: Tool,
    shared: Schemas,
    private readonly load: HandlerLoader | undefined,
  ) {
    this.arguments = new ArgumentReader(definition, shared);
    this.#output = definition.output && new Validator(definition.output, { shared });
  }

  async run(input: JsonObject, context: Context<unknown>): Promise<Success> {
    this.arguments.bind(input, context.caller);
    this.#implementation ??= await this.#import();
    const tool = this.definition;
    const returned = await this.#implementation(input, context);
    const json = JSON.stringify(hasContent(returned) ? returned.result : returned) ?? 'null';
    // The text is checked and not the object, since the text is what callers get: a Date is a string there.
    const problems = this.#output?.problems(JSON.parse(json));
    if (problems?.length) throw new Error(`The result breaks the output schema: ${showProblems(problems, 'it')}.`);
    return { tool, json, blocks: hasContent(returned) ? blocksOf(returned, tool.trusted === true) : undefined };
  }

  async #import(): Promise<Implementation> {
    if (!this.load) throw new NotImplemented();
    const handler = defaultExport(await this.load());
    if (typeof handler !== 'function')
      throw new Error(`${this.definition.handler} has no function as its default export.`);
    return handler as Implementation;
  }
}

/** Node gives a CommonJS module's exports, with their own `default`, as the default export. */
export function defaultExport(module: unknown): unknown {
  const exported = (module as { default?: { default?: unknown } }).default;
  return exported?.default ?? exported;
}
