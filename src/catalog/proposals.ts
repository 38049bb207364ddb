// The tools that `propose` adds to a catalog. They have neither a handler nor a method: the server runs them itself.
import { resolver } from '../schema/references.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import { DEFAULT_TIMEOUT_MS, type ScopeRule, type Tool } from './model.js';
import { resultPicker } from './pick.js';
import { implies, sufficientSets } from './scopes.js';

export const GET_PROPOSAL = 'get_proposal';

const PROPOSAL_STATUSES = ['pending', 'refused', 'expired', 'running', 'done', 'failed', 'unknown'] as const;

export type ProposalStatus = (typeof PROPOSAL_STATUSES)[number];

export const proposerName = (name: string) => `propose_${name}`;

export function isDerived(tool: Tool): boolean {
  return tool.proposes !== undefined || tool.readsProposals === true;
}

/** What a proposer is told of the result: the paths of `propose.returns`, and without those nothing. */
export function returnedPart({ propose, output }: Tool, result: unknown, shared: Schemas): unknown {
  return propose?.returns && resultPicker(propose.returns, output, resolver(output ?? {}, shared))(result);
}

const ID: SchemaObject = { type: 'string', description: `Names the proposal for ${GET_PROPOSAL}.` };
const REVIEW_URL: SchemaObject = { type: 'string', description: 'The page on which a person decides.' };

const RECEIPT: SchemaObject = {
  type: 'object',
  required: ['proposal_id', 'status', 'review_url'],
  properties: { proposal_id: ID, status: { type: 'string', enum: ['pending'] }, review_url: REVIEW_URL },
};

const STATE: SchemaObject = {
  type: 'object',
  required: ['proposal_id', 'status'],
  properties: {
    proposal_id: ID,
    tool: { type: 'string', description: 'The tool that was proposed.' },
    status: { type: 'string', enum: [...PROPOSAL_STATUSES] },
    review_url: REVIEW_URL,
    reason: { type: 'string', description: 'Why it was refused, or why it failed.' },
    edited: { type: 'boolean', description: 'Whether the person changed the arguments before approving.' },
    result: { description: 'Once it is done, the part of the result that the tool gives a proposer, if any.' },
    error: { type: 'object', properties: { code: { type: 'string' }, message: { type: 'string' } } },
  },
};

/** `propose_NAME` for each of `tools` that has `propose`, and `get_proposal` if there is any. */
export function derivedTools(tools: Tool[]): Tool[] {
  const proposers = tools.flatMap((tool) => (tool.propose ? proposerOf(tool, tool.propose.scopes) : []));
  return proposers.length > 0 ? [...proposers, readerOf(proposers, tools)] : [];
}

/** It does not take `appliesLimits`: the call runs as the approver, whom a key's limits would not hold. */
function proposerOf(tool: Tool, scopes: ScopeRule): Tool {
  return {
    name: proposerName(tool.name),
    title: tool.title && `Propose: ${tool.title}`,
    description: `Propose this for a person to approve: ${tool.description}\n\nNothing runs until a person approves it. Give the user the review_url, and do not say that it is done. ${GET_PROPOSAL} tells what became of it.`,
    class: 'write',
    scopes,
    toolsets: tool.toolsets,
    input: tool.input,
    bind: tool.bind,
    withheld: tool.withheld,
    output: RECEIPT,
    examples: tool.examples?.map(({ input }) => ({ input })),
    keywords: tool.keywords,
    pinned: tool.pinned,
    rate: tool.rate,
    destructive: false,
    deprecated: tool.deprecated,
    timeoutMs: DEFAULT_TIMEOUT_MS,
    proposes: tool.name,
  };
}

function readerOf(proposers: Tool[], written: Tool[]): Tool {
  return {
    name: GET_PROPOSAL,
    title: 'Get a proposal',
    description:
      'Get the status of a proposal that you made. pending: nobody has decided yet, which may take days, so do not poll. refused or expired: it did not run. running, done or failed: a person approved it. unknown: it may have taken effect, so do not propose it again unchecked.',
    class: 'read',
    scopes: anyOfRules(
      proposers.map(({ scopes }) => scopes),
      written,
    ),
    toolsets: [...new Set(proposers.flatMap(({ toolsets }) => toolsets))],
    input: {
      type: 'object',
      required: ['proposal_id'],
      properties: { proposal_id: { type: 'string', minLength: 1, maxLength: 200 } },
      additionalProperties: false,
    },
    output: STATE,
    keywords: ['approval', 'approved'],
    pinned: proposers.some(({ pinned }) => pinned) || undefined,
    timeoutMs: DEFAULT_TIMEOUT_MS,
    readsProposals: true,
  };
}

/**
 * A rule that is met wherever one of `rules` is. None can say "A and B, or C and D", so of such a list it asks for the
 * scope that the fewest tools need. Whoever that lets through besides has no proposals to read.
 */
function anyOfRules(rules: ScopeRule[], tools: Tool[]): ScopeRule {
  const widest = rules.reduce((found, rule) => (implies(found, rule) ? rule : found));
  if (rules.every((rule) => implies(rule, widest))) return widest;
  const needed = tools.flatMap(({ scopes }) => sufficientSets(scopes).flat());
  const uses = (scope: string) => needed.filter((it) => it === scope).length;
  const rarest = rules.flatMap(sufficientSets).map((set) => set.toSorted((a, b) => uses(a) - uses(b))[0] as string);
  return { anyOf: [...new Set(rarest)].sort() };
}
