// Checks that the modes `search` and `code` give a key the tools that it has in `all`, and no others.
import { valueAt } from '../../base/json.js';
import { IDEMPOTENCY_ARGUMENT, type ListMode, reachesModels } from '../../catalog/model.js';
import { CALL_READ_TOOL, CALL_WRITE_TOOL, META_TOOLS, RUN_CODE, SEARCH_TOOLS } from '../../exports/modes.js';
import { holdsScopes } from './access.js';
import type { Probe } from './probe.js';
import { type Answer, parse } from './requests.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';
import type { Credential } from './target.js';

/** A meta tool passes on only an object. No tool that changes anything takes this one, whatever its schema is. */
const INVALID = { [IDEMPOTENCY_ARGUMENT]: ['not', 'a', 'key'], 'not an argument': true };
const UNKNOWN_TOOL = 'toolc_contract_no_such_tool';

interface Way {
  held: Credential;
  mode: Exclude<ListMode, 'all'>;
  route: 'agent' | 'mcp';
}

export async function modes(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  for (const held of await session.credentials({ canSend: true }, { scopes: [] })) {
    const isMeant = reachesModels(tool) && holdsScopes(held, probe);
    for (const mode of ['search', 'code'] as const) {
      for (const route of reachesModels(tool) ? (['agent'] as const) : (['agent', 'mcp'] as const)) {
        const way = { held, mode, route };
        await checkListed(probe, way, isMeant && tool.pinned === true);
        if (!isMeant) await checkNotFound(probe, way);
        // A read may take even invalid arguments, and on a deployed server no mock stands in for it.
        if (!isMeant || session.target.inside) await checkReached(probe, way, isMeant);
      }
    }
  }
}

async function checkListed({ tool, session }: Probe, { held, mode, route }: Way, isMeant: boolean): Promise<void> {
  const { answer, items } = await session.list(held, route === 'agent' ? 'ayinbox' : undefined, mode);
  if (!items.has(SEARCH_TOOLS.name)) {
    const message = `The server does not list ${SEARCH_TOOLS.name} in the mode ${mode}.`;
    // A server of an earlier release has no modes.
    throw session.target.inside ? new CheckFailed(message, answer) : new CheckSkipped(message);
  }
  if (items.has(tool.name) !== isMeant && !META_TOOLS[mode].some(({ name }) => name === tool.name))
    throw new CheckFailed(
      `In the mode ${mode} it is ${isMeant ? 'pinned, and not listed' : 'listed, and should not be'}.`,
      answer,
    );
}

async function checkNotFound({ tool: { name }, session }: Probe, { held, mode, route }: Way): Promise<void> {
  const secret = held.secret;
  const answers = [await session.call(SEARCH_TOOLS.name, { query: name }, { secret, route, mode })];
  if (route === 'agent') answers.push(await session.send({ path: `/v1/ai/tools?mode=${mode}&q=${name}`, secret }));
  for (const answer of answers) {
    if (answer.status !== 200 || answer.code) throw new CheckFailed(`A search gave ${summary(answer)}`, answer);
    if (namesIn(answer).includes(name))
      throw new CheckFailed(`In the mode ${mode}, a search finds it for a key that cannot call it.`, answer);
  }
}

/** The tools that a search gives: as items, in brief or as signatures. A description may well mention any other. */
function namesIn({ body }: Answer): unknown[] {
  const data = valueAt(body, ['data']);
  const found = Array.isArray(data)
    ? { tools: data }
    : (valueAt(data, ['result']) ?? parse(String(valueAt(body, ['result', 'content', 0, 'text']))));
  const listAt = (key: string) => [valueAt(found, [key]) ?? []].flat();
  return [
    ...listAt('tools').map((item) => valueAt(item, ['name'])),
    ...listAt('more').map((line) => String(line).split(':')[0]),
    ...Array.from(String(valueAt(found, ['signatures'])).matchAll(/^ *["']?([\w-]+)["']?\(/gm), ([, name]) => name),
  ];
}

/** A meta tool must treat a tool that the key cannot call as it treats one that does not exist. */
async function checkReached({ tool, session }: Probe, { held, mode, route }: Way, isMeant: boolean): Promise<void> {
  for (const meta of mode === 'code' ? [RUN_CODE] : [CALL_READ_TOOL, CALL_WRITE_TOOL]) {
    const attempt = async (name: string) => {
      const input = meta === RUN_CODE ? { code: scriptCalling(name) } : { name, arguments: INVALID };
      const answer = await session.call(meta.name, input, { secret: held.secret, route, mode });
      return { answer, outcome: /outcome=(\w+)/.exec(answer.text)?.[1] ?? answer.code };
    };
    const unknown = await session.once(`unknown ${held.secret} ${route} ${meta.name}`, () => attempt(UNKNOWN_TOOL));
    if (unknown.outcome !== 'not_found')
      throw new CheckFailed(
        `${meta.name} must refuse an unknown tool, and gave ${summary(unknown.answer)}`,
        unknown.answer,
      );
    const { answer, outcome } = await attempt(tool.name);
    if ((outcome !== 'not_found') !== isMeant) {
      const fault = isMeant
        ? 'does not reach it for a key that can call it'
        : 'reaches it for a key that cannot call it';
      throw new CheckFailed(`${meta.name} ${fault}: ${summary(answer)}`, answer);
    }
  }
}

function scriptCalling(name: string): string {
  const call = `await tools[${JSON.stringify(name)}](${JSON.stringify(INVALID)})`;
  return `let code = "ran"; try { ${call}; } catch (error) { code = error.code; } return "outcome=" + code;`;
}
