import { Failure } from '../../base/failures.js';
import { MAX_RESULT_BYTES } from '../../base/json-data.js';
import { show } from '../../base/words.js';
import type { Catalog, Prompt } from '../../catalog/model.js';
import { ResourceIndex } from '../../catalog/resources.js';
import { fillPrompt, findPrompt, promptsFor } from '../../runtime/prompts.js';
import type { FeatureRequest } from '../../server/mcp/feature.js';
import { errorReply, INTERNAL_ERROR, invalidParams, noSuchCursor, type Reply } from '../../server/mcp/json-rpc.js';
import { readResource } from '../../server/mcp/resource-contents.js';

export class Prompts {
  readonly #resources: ResourceIndex;

  constructor(private readonly catalog: Catalog) {
    this.#resources = new ResourceIndex(catalog.tools);
  }

  list({ id, era, params, peer, replies }: FeatureRequest): Reply {
    if (params.cursor) return noSuchCursor(id);
    return replies.cacheable(id, era, { prompts: promptsFor(this.catalog, peer.caller).map(listed) });
  }

  async get(request: FeatureRequest): Promise<Reply | undefined> {
    const { id, era, params, peer, replies } = request;
    const prompt = findPrompt(this.catalog, peer.caller, params.name);
    if (prompt instanceof Failure) return invalidParams(id, prompt.message);
    const filled = fillPrompt(prompt, params.arguments);
    if (filled instanceof Failure) return invalidParams(id, filled.message);

    const messages: object[] = [];
    let room = MAX_RESULT_BYTES;
    for (const message of filled) {
      if (!('uri' in message)) {
        messages.push(message);
        continue;
      }
      const { role } = message;
      const uri = this.#resources.withPathSlashes(message.uri);
      const notFound = () => invalidParams(id, `The resource ${show(uri)} was not found.`);
      const found = this.#resources.find(uri);
      if (!found) return notFound();
      const before = messages.length;
      // In turn, as a tool that asks a question ends this round.
      const reply = await readResource(request, uri, found, async (contents) => {
        if (!contents) return notFound();
        for (const resource of contents) {
          room -= Buffer.byteLength('text' in resource ? resource.text : resource.blob);
          messages.push({ role, content: { type: 'resource', resource } });
        }
        return room < 0 ? errorReply(200, id, INTERNAL_ERROR, "The prompt's resources are too large.") : undefined;
      });
      // A cancelled read gives neither a reply nor a message.
      if (reply || messages.length === before) return reply;
    }
    return replies.result(id, era, { description: prompt.description, messages });
  }
}

function listed({ name, title, description, arguments: declared }: Prompt): object {
  const blanks = declared.map(({ name, title, description, required = false }) => ({
    name,
    title,
    description,
    required,
  }));
  return { name, title, description, arguments: blanks };
}
