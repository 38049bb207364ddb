import { valueAt } from '../../base/json.js';
import { openCatalog, reachesModels, type Tool } from '../../catalog/model.js';
import { labelOfPrompt } from '../../catalog/prompts.js';
import { isDerived } from '../../catalog/proposals.js';
import { DEFAULT_HOSTNAME, DEFAULT_PORT } from '../../server/adapters/bind.js';
import { optionsOf, type ToolSource } from '../../server/options.js';
import { credential, hidden, listEqualsCall, scope } from './access.js';
import { app } from './app.js';
import { localTarget } from './local-target.js';
import { modes } from './modes.js';
import { Probe } from './probe.js';
import { PROMPT_CHECKS } from './prompts.js';
import { proposal } from './proposal.js';
import { remoteTarget } from './remote-target.js';
import { asCurl, type Fetch } from './requests.js';
import { resource } from './resource.js';
import { CheckFailed, CheckSkipped, Session } from './session.js';
import { task } from './task.js';
import { examples, invalidInput, output, validInput } from './values.js';
import { dialects, fence, idempotency, openApi } from './wire.js';

const always = () => true;
const hasRoute = (tool: Tool) => tool.class !== 'operator';

/** Each check, and the tools that it is about. */
const CHECKS = {
  examples: [examples, (tool) => hasRoute(tool) && !tool.readsProposals],
  'valid-input': [validInput, hasRoute],
  'invalid-input': [invalidInput, hasRoute],
  output: [output, (tool) => !tool.readsProposals],
  credential: [credential, always],
  scope: [scope, hasRoute],
  'list-equals-call': [listEqualsCall, always],
  hidden: [hidden, (tool) => !reachesModels(tool)],
  modes: [modes, always],
  dialects: [dialects, reachesModels],
  idempotency: [idempotency, (tool) => hasRoute(tool) && tool.class !== 'read'],
  fence: [fence, (tool) => reachesModels(tool) && !tool.trusted && !isDerived(tool)],
  proposal: [proposal, (tool) => tool.proposes !== undefined],
  resource: [resource, (tool) => tool.resource !== undefined],
  task: [task, (tool) => hasRoute(tool) && tool.task === true],
  app: [app, (tool) => tool.ui !== undefined],
  openapi: [openApi, hasRoute],
} satisfies Record<string, [(probe: Probe) => Promise<void>, (tool: Tool) => boolean]>;

type ToolCheck = keyof typeof CHECKS;
type PromptCheck = keyof typeof PROMPT_CHECKS;
export type CheckName = ToolCheck | PromptCheck;

export interface SuiteOptions {
  /** Chooses the generated arguments. 1 by default, so that a run can be repeated. */
  seed?: number;
  /** The module `tools/_setup.ts`, for its `services`. */
  setup?: object;
  /** Runs write tools' real handlers. */
  allowWrites?: boolean;
  /** Runs tools that have an execution method, and so may call a service or a model. */
  allowNetwork?: boolean;
  /** The organization that the calls are made for. */
  org?: string;
  /** Checks a deployed server, with this key, in place of one in this process. */
  url?: string;
  apiKey?: string;
  fetch?: Fetch;
}

export interface CheckResult {
  /** A tool's name, or `prompt:NAME`. */
  tool: string;
  check: CheckName;
  status: 'passed' | 'failed' | 'skipped';
  /** What went wrong, or why the check could not run. */
  message?: string;
  /** For a failure: the smallest arguments that show it, the seed, and a shell line that repeats the request. */
  input?: unknown;
  seed?: number;
  curl?: string;
  /** In process: a command that mints the key that `curl` needs, since a fault may show only with some scopes. */
  key?: string;
}

export interface ContractSuite {
  /** To be run one at a time. One rejects only if the server cannot be used at all. */
  checks: { tool: string; check: CheckName; run(): Promise<CheckResult> }[];
  close(): Promise<void>;
}

/** The contract checks of every tool and prompt. Nothing starts before the first of them is run. */
export function contractSuite(source: ToolSource, options: SuiteOptions = {}): ContractSuite {
  const { seed = 1, fetch = globalThis.fetch, url } = options;
  const catalog = openCatalog(source.catalog);
  let starting: Promise<Session> | undefined;
  let probe: Probe | undefined;

  async function start(): Promise<Session> {
    const { services } = optionsOf(options.setup ?? {});
    const target = await (url === undefined
      ? localTarget(catalog, source.handlers, { ...options, services })
      : remoteTarget(url, options, fetch));
    return new Session(catalog, target, seed, fetch);
  }

  async function checkTool(tool: Tool, check: ToolCheck, session: Session): Promise<void> {
    // Only the tool under test keeps its inputs, so memory does not grow with the catalog.
    if (probe?.tool !== tool) probe = new Probe(tool, session);
    try {
      await CHECKS[check][0](probe);
    } finally {
      session.target.inside?.takeInputs(tool);
      if (tool.confirm || tool.proposes) await session.target.inside?.clearApprovals();
    }
  }

  async function run(tool: string, check: CheckName, work: (session: Session) => Promise<void>): Promise<CheckResult> {
    starting ??= start();
    const session = await starting;
    const named = { tool, check };
    try {
      await work(session);
      return { ...named, status: 'passed' };
    } catch (error) {
      if (error instanceof CheckSkipped) return { ...named, status: 'skipped', message: error.message };
      if (!(error instanceof CheckFailed)) throw error;
      const request = error.answer?.request;
      const input = request?.path.startsWith('/v1/mcp')
        ? valueAt(request.body, ['params', 'arguments'])
        : request?.body;
      // The server in this process ends with the run, so its line is for `toolc serve`.
      const curl =
        request &&
        asCurl(request, url === undefined ? `http://${DEFAULT_HOSTNAME}:${DEFAULT_PORT}` : session.target.url);
      const key = request?.secret && session.target.inside?.commandFor(request.secret);
      return { ...named, status: 'failed', message: error.message, input, seed, key, curl };
    }
  }

  const entry = (...[tool, check, work]: Parameters<typeof run>) => ({
    tool,
    check,
    run: () => run(tool, check, work),
  });
  const ofTools = catalog.tools.flatMap((tool) =>
    (Object.keys(CHECKS) as ToolCheck[])
      .filter((check) => CHECKS[check][1](tool))
      .map((check) => entry(tool.name, check, (session) => checkTool(tool, check, session))),
  );
  const ofPrompts = (catalog.prompts ?? []).flatMap((prompt) =>
    (Object.keys(PROMPT_CHECKS) as PromptCheck[]).map((check) =>
      entry(labelOfPrompt(prompt.name), check, (session) => PROMPT_CHECKS[check](prompt, session)),
    ),
  );

  return {
    checks: [...ofTools, ...ofPrompts],
    close: async () => (await starting?.catch(() => undefined))?.target.close(),
  };
}

/** A failure as lines of text. */
export function describeFailure({ message, input, seed, key, curl }: CheckResult): string {
  const lines = [
    message,
    input !== undefined && `input: ${JSON.stringify(input)}`,
    `seed: ${seed}`,
    key && `key: export TOOLC_API_KEY=$(${key})`,
    curl && `repeat: ${curl}`,
  ];
  return lines.filter(Boolean).join('\n');
}
