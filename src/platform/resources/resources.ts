import { Failure } from '../../base/failures.js';
import { MAX_URI_LENGTH } from '../../base/uri-template.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { isResource, ResourceIndex, type ResourceTool } from '../../catalog/resources.js';
import { appContents, appResource } from '../../exports/mcp/apps.js';
import { gate } from '../../runtime/gate.js';
import { listTools } from '../../runtime/listing.js';
import type { FeatureRequest } from '../../server/mcp/feature.js';
import { invalidParams, noSuchCursor, type Reply } from '../../server/mcp/json-rpc.js';
import { failureReply, listedTypeOf, readResource, resourceNotFound } from '../../server/mcp/resource-contents.js';

/** A read is a call, whose result may differ the next time and is for its caller alone. */
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };

const isTemplate = ({ resource }: ResourceTool) => resource.uri.includes('{');

export class Resources {
  readonly #index: ResourceIndex;

  constructor(private readonly catalog: Catalog) {
    this.#index = new ResourceIndex(catalog.tools);
  }

  list(request: FeatureRequest): Reply {
    return this.#listed(request, (tools) => ({
      resources: [
        ...tools
          .filter(isResource)
          .filter((tool) => !isTemplate(tool))
          .map((tool) => ({ uri: tool.resource.uri, ...described(tool) })),
        ...tools.filter(({ ui }) => ui).map(appResource),
      ],
    }));
  }

  listTemplates(request: FeatureRequest): Reply {
    return this.#listed(request, (tools) => ({
      resourceTemplates: tools
        .filter(isResource)
        .filter(isTemplate)
        .map((tool) => ({ uriTemplate: tool.resource.uri, ...described(tool) })),
    }));
  }

  read(request: FeatureRequest): Promise<Reply | undefined> | Reply {
    const { id, era, params, replies } = request;
    const { uri } = params;
    if (typeof uri !== 'string' || uri.length > MAX_URI_LENGTH)
      return invalidParams(id, `params.uri must be a URI of at most ${MAX_URI_LENGTH} characters.`);
    const found = this.#index.find(uri);
    if (!found) return this.#readPage(request, uri);
    return readResource(request, uri, found, (contents) => {
      if (!contents) return resourceNotFound(id, era, uri);
      return replies.result(id, era, era === 'modern' ? { contents, ...NOT_CACHED } : { contents });
    });
  }

  #readPage({ id, era, peer, replies }: FeatureRequest, uri: string): Reply {
    const tool = this.catalog.tools.find(({ ui }) => ui?.uri === uri);
    if (!tool || gate(peer.caller, tool, 'mcp')) return resourceNotFound(id, era, uri);
    return replies.cacheable(id, era, { contents: [appContents(tool, this.catalog)] });
  }

  #listed({ id, era, params, peer, replies }: FeatureRequest, membersOf: (tools: Tool[]) => object): Reply {
    if (params.cursor) return noSuchCursor(id);
    const tools = listTools(this.catalog, peer.caller, peer.query.toolsets);
    return tools instanceof Failure ? failureReply(id, tools) : replies.cacheable(id, era, membersOf(tools));
  }
}

function described(tool: ResourceTool): object {
  const { name, title, description } = tool;
  return { name, title, description, mimeType: listedTypeOf(tool) };
}
