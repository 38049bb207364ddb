import { Failure } from '../../catalog/failures.js';
import { type MirroredArgument, mirroredArguments } from '../../catalog/mirrored-headers.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { mcpOutput } from '../../dialects/exports.js';
import { type Outcome, textForModel } from '../../runtime/call.js';

interface ToolView {
  mirrors: MirroredArgument[];
  /** What goes before and after the result's JSON to make it structured content, if it is sent as such. */
  structured?: [string, string];
}

/** What MCP needs to know of each tool, worked out on its first call. */
export class ToolViews {
  readonly #views = new WeakMap<Tool, ToolView>();

  constructor(private readonly catalog: Catalog) {}

  of(tool: Tool): ToolView {
    let view = this.#views.get(tool);
    if (view === undefined) {
      const output = mcpOutput(tool, this.catalog);
      view = { mirrors: mirroredArguments(tool.input) };
      if (output)
        view.structured = output.isWrapped ? [',"structuredContent":{"result":', '}'] : [',"structuredContent":', ''];
      this.#views.set(tool, view);
    }
    return view;
  }

  /** The members of a `tools/call` result, as JSON text. */
  present(outcome: Outcome): string {
    if (outcome instanceof Failure)
      return `"content":[${textBlock(`${outcome.code}: ${outcome.message}`)}],"isError":true`;
    const { structured } = this.of(outcome.tool);
    const blocks = outcome.blocks?.map((block) => `,${JSON.stringify(block)}`).join('') ?? '';
    const content = `"content":[${textBlock(textForModel(outcome))}${blocks}]`;
    return structured ? content + structured[0] + outcome.json + structured[1] : content;
  }
}

function textBlock(text: string): string {
  return `{"type":"text","text":${JSON.stringify(text)}}`;
}
