import { valueAt } from '../../base/json.js';
import { APP_TYPE } from '../../exports/mcp/apps.js';
import { holdsScopes } from './access.js';
import type { Probe } from './probe.js';
import { CheckFailed, summary } from './session.js';

/** A host finds the page from the tool's entry in the list, and only a key that can call the tool reads it. */
export async function app(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const uri = tool.ui?.uri;
  for (const held of await session.credentials({}, { scopes: [] })) {
    const answer = await session.askMcp(held, 'resources/read', { uri });
    const contents = valueAt(answer.body, ['result', 'contents', 0]);
    if (!holdsScopes(held, probe)) {
      if (contents) throw new CheckFailed('A key that cannot call it reads its page.', answer);
      continue;
    }
    const list = await session.list(held);
    if (valueAt(list.items.get(tool.name)?.item, ['_meta', 'ui', 'resourceUri']) !== uri)
      throw new CheckFailed(`Its entry in the list does not name ${uri}.`, list.answer);
    if (valueAt(contents, ['mimeType']) !== APP_TYPE || !valueAt(contents, ['text']))
      throw new CheckFailed(`Reading ${uri} must give its page, and gave ${summary(answer)}`, answer);
  }
}
