// What a token can do, in words for the person who grants it. It asks the gate, so it promises nothing that would be refused.
import { getOwn } from '../base/json.js';
import { listOf } from '../base/words.js';
import { type Catalog, scopesIn, type Tool } from '../catalog/model.js';
import { gate, refuseScopes } from './gate.js';
import { promptsFor } from './prompts.js';

export interface Permission {
  scope: string;
  /** The scope's description, or what its tools do where that may promise more. */
  label: string;
  /** The tools that it opens. There are none for a scope that only handlers or the Tools API ask for. */
  tools: Tool[];
}

export interface Access {
  /** Together, these open no tool that changes anything. */
  reads: Permission[];
  changes: Permission[];
  /** Scopes that only tools out of the token's reach name. */
  unused: string[];
  /** The tools that change something and need no scope. */
  openChanges: Tool[];
}

const MAX_TOOLS_IN_LABEL = 4;

const holding = (scopes: readonly string[]) => ({ scopes, limits: {}, canSend: false });
const canCall = (scopes: readonly string[], tool: Tool) => !gate(holding(scopes), tool, 'mcp');

/** The access of a token that holds `scopes`, in the order that the project declares them. */
export function accessOf(catalog: Pick<Catalog, 'tools' | 'scopes' | 'prompts'>, scopes: readonly string[]): Access {
  const held = Object.keys(catalog.scopes).filter((scope) => scopes.includes(scope));
  const naming = new Map<string, Tool[]>(held.map((scope) => [scope, []]));
  for (const tool of catalog.tools)
    if (!tool.readsProposals) for (const scope of scopesIn(tool.scopes)) naming.get(scope)?.push(tool);
  const toolsOf = (scope: string) => naming.get(scope) ?? [];
  const callable = new Set(catalog.tools.filter((tool) => canCall(held, tool)));
  const ofPrompts = new Set(promptsFor(catalog, holding(held)).flatMap((it) => scopesIn(it.scopes)));

  const opensChange = (scope: string, among: string[]) =>
    toolsOf(scope).some((tool) => tool.class === 'write' && canCall(among, tool));
  const opensRead = (scope: string) =>
    scope === 'TOOLS_READ' ||
    ofPrompts.has(scope) ||
    toolsOf(scope).some((tool) => tool.class === 'read' && callable.has(tool));
  const harmlessAlone = held.filter((scope) => opensRead(scope) && !opensChange(scope, [scope]));
  const reading = harmlessAlone.filter((scope) => !opensChange(scope, harmlessAlone));

  const openChanges = [...callable].filter((tool) => tool.class === 'write' && canCall([], tool));
  const access: Access = { reads: [], changes: [], unused: [], openChanges };
  for (const scope of held) {
    const isRead = reading.includes(scope);
    // A scope that reads is not what stands between a token and a change that needs another scope too.
    const described = toolsOf(scope).filter(
      (tool) => !isRead || tool.class === 'read' || !refuseScopes(holding(reading), tool.scopes),
    );
    const tools = described.filter((tool) => callable.has(tool));
    if (tools.length === 0 && described.length > 0 && !ofPrompts.has(scope)) access.unused.push(scope);
    else {
      const isWhole = tools.length === described.length && !tools.some((tool) => tool.proposes);
      const label = isWhole
        ? (getOwn(catalog.scopes, scope)?.description ?? scope)
        : labelOf(tools, catalog.tools) || 'Use prompts';
      access[isRead ? 'reads' : 'changes'].push({ scope, label, tools });
    }
  }
  return access;
}

/** `Read only`, for a list of connections. */
export function levelOf({ reads, changes, openChanges }: Access): string {
  if (changes.length + openChanges.length > 0) return reads.length > 0 ? 'Read and change' : 'Change';
  return reads.length > 0 ? 'Read only' : 'No permissions';
}

/** `Draft a reply and label a conversation`: what some tools do, changes first. `all` has the tools that they propose. */
export function labelOf(tools: Tool[], all: Tool[]): string {
  const rank = (tool: Tool) => (tool.class === 'read' ? 2 : tool.destructive ? 0 : 1);
  const actions = [...tools]
    .sort((a, b) => rank(a) - rank(b))
    .map((tool) => {
      const proposed = tool.proposes && all.find(({ name }) => name === tool.proposes);
      return proposed ? `ask for approval to ${actionOf(proposed)}` : actionOf(tool);
    });
  return listOf(actions, 'and', MAX_TOOLS_IN_LABEL).replace(/^./, (first) => first.toUpperCase());
}

/** A title, or else a name, as the middle of a sentence has it. */
function actionOf({ title, name }: Tool): string {
  const words =
    title ?? name.replace(/[_.-]+/g, ' ').replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (it) => ` ${it.toLowerCase()}`);
  return words.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
}
