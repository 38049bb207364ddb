import { UriTemplate } from '../base/uri-template.js';
import type { Resource, Tool } from './model.js';

export type ResourceTool = Tool & { resource: Resource };

/** The call that reads a URI. Its arguments are text, which a call reads as the input's types. */
export interface ResourceCall {
  tool: ResourceTool;
  args: Record<string, string>;
}

export function isResource(tool: Tool): tool is ResourceTool {
  return tool.resource !== undefined;
}

export const schemeOf = (uri: string) => uri.slice(0, uri.indexOf(':'));

/** Finds the tool that serves a URI. There is at most one: `check` refuses templates that overlap. */
export class ResourceIndex {
  readonly #byScheme = new Map<string, { tool: ResourceTool; template: UriTemplate }[]>();

  constructor(tools: readonly Tool[]) {
    for (const tool of tools.filter(isResource)) {
      const { uri } = tool.resource;
      const others = this.#byScheme.get(schemeOf(uri)) ?? [];
      this.#byScheme.set(schemeOf(uri), [...others, { tool, template: new UriTemplate(uri) }]);
    }
  }

  /** It does not ask the gate. */
  find(uri: string): ResourceCall | undefined {
    for (const { tool, template } of this.#byScheme.get(schemeOf(uri)) ?? []) {
      const args = template.match(uri);
      if (args) return { tool, args };
    }
    return undefined;
  }

  /** `uri` with its encoded slashes decoded, if each then stays in the `{+path}` that it was in. Otherwise `uri` itself. */
  withPathSlashes(uri: string): string {
    if (!uri.includes('%2F') || this.find(uri)) return uri;
    const decoded = uri.replaceAll('%2F', '/');
    const [joined, split] = [uri.replaceAll('%2F', '-'), decoded].map((it) => {
      const found = this.find(it);
      return found && JSON.stringify([found.tool.name, found.args]).replaceAll('/', '-');
    });
    return joined !== undefined && joined === split ? decoded : uri;
  }
}
