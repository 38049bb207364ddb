import { isDeepStrictEqual } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { count } from '../../../src/base/words.js';
import { ITEM_FORMATS, STRICT_FORMAT_NAMES } from '../../../src/dialects/formats.js';
import { mockGitHub } from '../code-mode/github.js';
import { TASKS, type Task } from '../code-mode/tasks.js';
import { githubDocument } from '../peers/install.js';
import { CannotMeasure } from '../programs.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { send } from '../server.js';

// A task needs every item of its lists. Cut to the usual size, they would reach a plain caller in more calls.
const PROJECT = { 'toolc.yaml': { version: 1, name: 'github', maxResultChars: 1_000_000 } };
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

type Request = (path: string, body?: string) => Promise<unknown>;

/** What the modes save in tokens, on GitHub's API. The tasks are scripts: no model is asked. */
export function codeMode(report: Report): Promise<void> {
  return withProjects({ project: PROJECT }, async ({ project }) => {
    const document = githubDocument();
    const github = await mockGitHub(document);
    await project.must('import', 'openapi', document, '--api', 'api', '--base-url', github.url, '--writes');
    const key = await project.key('--scopes', 'READ_API,WRITE_API', '--rate', '1000000');
    const server = await project.serve();
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const request: Request = async (path, body) => JSON.parse(await send(server, { path, headers, body })).data;

    await lists(report, request);
    await tasks(report, request, github.takeRequests);
    github.close();
  });
}

async function lists(report: Report, request: Request): Promise<void> {
  const tokensOf = async (query: string) => countTokens(JSON.stringify(await request(`/v1/ai/tools?${query}`)));
  report.add("GitHub's whole list, for OpenAI", await tokensOf('format=openai'), 'tokens');
  for (const mode of ['search', 'code']) {
    for (const format of [...Object.keys(ITEM_FORMATS), ...STRICT_FORMAT_NAMES.map((it) => `${it}&strict=true`)]) {
      const label = `  in ${mode} mode, ${format.replace('&strict=true', ', strict')}`;
      report.add(label, await tokensOf(`mode=${mode}&format=${format}`), 'tokens', { atMost: 530 });
    }
  }
}

async function tasks(report: Report, request: Request, takeRequests: () => string[]): Promise<void> {
  console.log('  Tokens of the results that each task hands the model, by plain calls and in code mode:');
  const runs: Record<'plain' | 'code', Conversation>[] = [];
  for (const task of TASKS) {
    const [plain, code] = [new Conversation(request, 'all'), new Conversation(request, 'code')];
    const byCalls = [await withCalls(task, plain), takeRequests()];
    const byScript = [await withScript(task, code, fieldsRead(task, plain)), takeRequests()];
    if (!isDeepStrictEqual(byCalls, byScript))
      throw new CannotMeasure(`"${task.name}" went two ways:\n${JSON.stringify(byCalls)}\n${JSON.stringify(byScript)}`);
    report.add(task.name, plain.handed, 'tokens');
    report.add(`  in code mode, with ${count(code.texts.length - 1, 'search', 'searches')}`, code.handed, 'tokens');
    runs.push({ plain, code });
  }
  const total = (side: 'plain' | 'code', what: 'handed' | 'written') =>
    runs.reduce((sum, run) => sum + run[side][what], 0);
  const shares = runs.map(({ plain, code }) => code.handed / plain.handed);
  report.add('all tasks, plain', total('plain', 'handed'), 'tokens');
  report.add('  in code mode', total('code', 'handed'), 'tokens');
  report.add('  against plain', total('code', 'handed') / total('plain', 'handed'), 'times', { atMost: 0.2 });
  report.add('  for one task', shares, 'times');
  report.add('calls that the model writes, plain', total('plain', 'written'), 'tokens');
  report.add('  in code mode', total('code', 'written'), 'tokens');
}

/** One task's calls. Each text counts once, though a provider would be sent it again in every later turn. */
class Conversation {
  readonly texts: string[] = [];
  handed = 0;
  written = 0;

  constructor(
    private readonly request: Request,
    private readonly mode: string,
  ) {}

  async call<Result>(name: string, input: object): Promise<Result> {
    const body = JSON.stringify(input);
    const answer = await this.request(`/v1/ai/tools/${name}/call?mode=${this.mode}`, body);
    const { result, result_text } = answer as { result: Result; result_text: string };
    this.texts.push(result_text);
    this.handed += countTokens(result_text);
    this.written += countTokens(name + body);
    return result;
  }
}

/** The script stands in for a model that makes each call itself, and never a needless one. */
function withCalls({ searches, code }: Task, conversation: Conversation): Promise<unknown> {
  const tools = Object.keys(searches).map((name) => [name, (input: object) => conversation.call(name, input)]);
  return AsyncFunction('tools', code)(Object.fromEntries(tools));
}

/** The words of a script that are keys in its results, apart from its first line, strings and functions. */
function fieldsRead({ code }: Task, { texts }: Conversation): string[] {
  const words = new Set(code.replace(/^.*\n|'[^']*'|\w+\(/g, ' ').match(/\w+/g));
  return [...words].filter((word) => texts.some((text) => text.includes(`"${word}":`)));
}

/** The model knows nothing at first. It searches until it has seen each tool and each field that its script uses. */
async function withScript({ name, searches, code }: Task, conversation: Conversation, fields: string[]) {
  let seen = '';
  const search = async (input: object) => {
    seen += (await conversation.call<{ signatures?: string }>('search_tools', input)).signatures;
  };
  const hasSeen = (tool: string) => seen.includes(`\n${tool}(`);
  const unseenFields = () => fields.filter((field) => !new RegExp(` ${field}\\??: `).test(seen));
  for (const [tool, query] of Object.entries(searches)) {
    if (!hasSeen(tool)) await search({ query });
    if (!hasSeen(tool)) await search({ query: tool, limit: 1 });
  }
  for (const tool of Object.keys(searches)) if (unseenFields().length > 0) await search({ query: tool, limit: 1 });
  const unseen = [...Object.keys(searches).filter((tool) => !hasSeen(tool)), ...unseenFields()];
  if (unseen.length > 0) throw new CannotMeasure(`For "${name}", no search showed ${unseen.join(', ')}.`);
  return conversation.call('run_code', { code });
}
