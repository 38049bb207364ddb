// What a model is listed in each mode. Every word here is paid for in each request, in the wordiest dialect.
import { shorten } from '../base/words.js';
import type { Catalog, ListMode, Tool } from '../catalog/model.js';
import type { SchemaObject } from '../schema/schema.js';

/** In characters: how much is said of what the tools are about. */
const TOPICS_ROOM = { instructions: 600, search: 60, code: 300 };
const MAX_NAME_LENGTH = 60;
/** Words of tools' names that say nothing of their subject. */
const COMMON_WORDS = new Set(
  'get list post put patch create update delete add remove set api ids for the and'.split(' '),
);

function metaTool(
  tool: Pick<Tool, 'name' | 'class' | 'description'> & Partial<Tool>,
  properties: Record<string, SchemaObject>,
  required: string[],
): Tool {
  const input: SchemaObject = { type: 'object', properties, required, additionalProperties: false };
  return { scopes: [], toolsets: [], pinned: true, timeoutMs: 30_000, input, ...tool };
}

const searchTool = (description: string) =>
  metaTool(
    // It gives what a list would, and a list is not fenced.
    { name: 'search_tools', class: 'read', trusted: true, description },
    { query: { type: 'string' }, limit: { type: 'integer' } },
    ['query'],
  );

const callTool = (tool: Pick<Tool, 'name' | 'class' | 'description'>) =>
  metaTool(
    tool,
    {
      name: { type: 'string' },
      arguments: { type: 'object' },
      pick: { type: 'array', items: { type: 'string' } },
      offset: { type: 'integer' },
    },
    ['name', 'arguments'],
  );

export const SEARCH_TOOLS = searchTool(
  'Find tools for a task. Give an action and object in English, like "list open orders". Returns names and input schemas.',
);

export const CALL_READ_TOOL = callTool({
  name: 'call_read_tool',
  class: 'read',
  description:
    'Run a read tool from search_tools. pick keeps only these result paths, like "items.id". offset continues a cut result.',
});

export const CALL_WRITE_TOOL = callTool({
  name: 'call_write_tool',
  class: 'write',
  description: 'Run a write tool from search_tools, as call_read_tool does a read.',
});

const SEARCH_SIGNATURES = searchTool(
  'Find tools for a task. Give an action and object in English, like "list open orders". Returns TypeScript signatures to call in run_code.',
);

export const RUN_CODE = metaTool(
  {
    name: 'run_code',
    class: 'write',
    timeoutMs: 60_000,
    description:
      'Run JavaScript, the body of an async function. `await tools.NAME({...})` calls a tool from search_tools, and gives its result or throws. Up to 100 calls; no fetch or imports. You see only what you return, so chain calls and filter in the script, and return just what you need.',
  },
  { code: { type: 'string' } },
  ['code'],
);

/** The tools that a mode adds. In that mode their names are theirs, and a tool of the same name is called through them. */
export const META_TOOLS: Record<ListMode, readonly Tool[]> = {
  all: [],
  search: [SEARCH_TOOLS, CALL_READ_TOOL, CALL_WRITE_TOOL],
  code: [SEARCH_SIGNATURES, RUN_CODE],
};

/** What is listed to a credential that may call `tools`. Without a `mode`, it is the project's. */
export function listedTools(tools: readonly Tool[], catalog: Catalog, mode = catalog.mode ?? 'all'): Tool[] {
  if (mode === 'all') return [...tools];
  const [search, ...others] = META_TOOLS[mode] as [Tool, ...Tool[]];
  const canWrite = tools.some((tool) => tool.class === 'write');
  // The meta tools come first, so that they are strict where a request has a budget for that.
  return [
    // A model does not search for what it has no reason to expect, and only MCP has instructions.
    { ...search, description: `${search.description} ${summaryOf(catalog, tools, TOPICS_ROOM[mode])}` },
    ...others.filter((tool) => canWrite || tool !== CALL_WRITE_TOOL),
    ...tools.filter((tool) => tool.pinned && !META_TOOLS[mode].some(({ name }) => name === tool.name)),
  ];
}

/** MCP's `instructions` for a credential that may call `tools`: the project's, and what a short list does not show. */
export function instructionsOf(
  catalog: Catalog,
  tools: readonly Tool[],
  mode = catalog.mode ?? 'all',
): string | undefined {
  if (mode === 'all') return catalog.instructions;
  const canWrite = tools.some((tool) => tool.class === 'write');
  const how =
    mode === 'code'
      ? 'call them from a script with run_code'
      : `run them with call_read_tool${canWrite ? ' or call_write_tool' : ''}`;
  const advice = `Find them with search_tools before you decide that something cannot be done, and ${how}.`;
  return [catalog.instructions, `${summaryOf(catalog, tools)} ${advice}`].filter(Boolean).join('\n\n');
}

/** What `tools` are about, in a sentence or two. It says nothing of any other tool. */
export function summaryOf(catalog: Catalog, tools: readonly Tool[], room = TOPICS_ROOM.instructions): string {
  const counts = new Map<string, number>();
  for (const topics of topicsOf(tools)) {
    for (const topic of topics) counts.set(topic, (counts.get(topic) ?? 0) + 1);
  }
  const topics = [...counts].sort((a, b) => b[1] - a[1]).map(([topic]) => topic);
  let length = 0;
  const shown = topics.filter((topic) => {
    length += topic.length + 2;
    return length <= room;
  });
  const about = shown.length > 0 ? `, for: ${shown.join(', ')}${shown.length < topics.length ? ' and more' : ''}` : '';
  return `${shorten(catalog.name, MAX_NAME_LENGTH)} has ${tools.length} tool${tools.length === 1 ? '' : 's'}${about}.`;
}

/** Each tool's topics. A word counts as its plural where both occur, since there is room for only a few. */
function topicsOf(tools: readonly Tool[]): Set<string>[] {
  const topics = tools.map(({ name, toolsets }) => (toolsets.length > 0 ? toolsets : subjectsIn(name)));
  const known = new Set(topics.flat());
  const pluralOf = (word: string) =>
    [`${word}s`, `${word}es`, word.replace(/y$/, 'ies')].find((plural) => known.has(plural)) ?? word;
  return topics.map((words) => new Set(words.map(pluralOf)));
}

function subjectsIn(name: string): string[] {
  const words = name.split(/[_-]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  return words.filter((word) => word.length > 2 && !COMMON_WORDS.has(word));
}
