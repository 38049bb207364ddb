// A small repository behind a mock of GitHub's API. Each record is the example in GitHub's own description with a few
// values changed, so it is as large as GitHub says. No list is longer than GitHub's default page of 30.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

type Example = Record<string, unknown>;
type Route = (query: URLSearchParams, id: string) => unknown;

const REPO = '/repos/{owner}/{repo}';
const LOGINS = ['ash', 'birch', 'cedar', 'elm', 'fir', 'hazel', 'larch', 'maple'];
const LABELS = ['bug', 'enhancement', 'bug', 'question', undefined];
const AREAS = ['login', 'search', 'billing', 'export', 'migrations', 'settings', 'uploads'];

const range = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const nth = <T>(items: T[], index: number) => items[index % items.length] as T;
const daysAgo = (days: number) => new Date(Date.UTC(2025, 5, 30 - days)).toISOString().replace('.000', '');

/** The filters that the tasks use. A plain caller gets them too, so it is never handed what it could have left out. */
function page<T>(
  items: T[],
  query: URLSearchParams,
  filters: Record<string, (item: T, value: string) => boolean> = {},
) {
  const fits = (item: T) => [...query].every(([name, value]) => filters[name]?.(item, value) ?? true);
  return items.filter(fits).slice(0, Number(query.get('per_page') ?? 30));
}

function routesOf(document: string): Record<string, Route> {
  const { examples } = JSON.parse(readFileSync(document, 'utf8')).components;
  const first = (list: unknown) => [list].flat()[0] as Example;
  const example = (name: string) => first(examples[name].value);
  const [issue, commit, job] = [example('issue-items'), example('commit-items'), first(example('job-paginated').jobs)];
  const user = (index: number) => ({ ...first(issue.user), login: nth(LOGINS, index) });

  const milestones = range(4, (index) => ({
    ...example('milestone-items'),
    number: index + 1,
    title: `v2.${index}`,
    due_on: daysAgo(-14 * index),
    open_issues: index < 2 ? 0 : 6,
  }));
  const issues = range(24, (index) => ({
    ...issue,
    number: 200 - index,
    title: `Something is wrong with ${nth(AREAS, index)}`,
    labels: [nth(LABELS, index)].flatMap((name) => (name ? { ...first(issue.labels), name } : [])),
    assignee: index % 3 ? user(index) : null,
    assignees: index % 3 ? [user(index)] : [],
    milestone: milestones[2 + (index % 4)] ?? null,
    comments: index % 4,
    pull_request: undefined,
    closed_by: null,
  }));
  const pulls = range(8, (index) => ({
    ...example('pull-request-simple-items'),
    number: 300 - index,
    title: `Improve ${nth(AREAS, index)}`,
    draft: index % 4 === 3,
  }));
  const commits = range(30, (index) => ({
    ...commit,
    author: user(index % 5),
    commit: {
      ...first(commit.commit),
      message: `Fix ${nth(AREAS, index)}\n\nIt failed on empty input.`,
      committer: { ...first(first(commit.commit).committer), date: daysAgo(index) },
    },
  }));
  const runs = range(20, (index) => ({
    ...first(example('workflow-run-paginated').workflow_runs),
    id: 9000 - index,
    name: nth(['Test', 'Lint', 'Deploy'], index),
    status: 'completed',
    conclusion: index % 6 === 3 || index === 7 ? 'failure' : 'success',
  }));
  const jobs = range(3, (index) => ({
    ...job,
    name: `test (${20 + 2 * index})`,
    conclusion: index === 1 ? 'failure' : 'success',
    steps: (job.steps as Example[]).map((step, at) =>
      index === 1 && at === 5 ? { ...step, conclusion: 'failure' } : step,
    ),
  }));

  return {
    [`GET ${REPO}/issues`]: (query) =>
      page(issues, query, {
        labels: (it, name) => it.labels.some((label) => label.name === name),
        milestone: (it, number) => it.milestone?.number === Number(number),
      }),
    [`POST ${REPO}/issues`]: () => ({ ...issues[0], number: 301 }),
    [`POST ${REPO}/issues/{id}/labels`]: () => [{ ...first(issue.labels), name: 'triage' }],
    [`GET ${REPO}/issues/{id}/comments`]: (_, id) =>
      range((200 - Number(id)) % 4, (index) => ({
        ...example('issue-comment-items'),
        author_association: nth(['MEMBER', 'NONE', 'NONE'], Number(id) + index),
      })),
    [`GET ${REPO}/milestones`]: (query) => page(milestones, query),
    [`PATCH ${REPO}/milestones/{id}`]: (_, id) => ({ ...milestones[Number(id) - 1], state: 'closed' }),
    [`GET ${REPO}/pulls`]: (query) => page(pulls, query),
    [`GET ${REPO}/pulls/{id}/reviews`]: (_, id) =>
      range(Number(id) % 3, (index) => ({
        ...example('pull-request-review-items'),
        state: nth(['COMMENTED', 'APPROVED'], index),
      })),
    [`GET ${REPO}/pulls/{id}/files`]: (_, id) =>
      range(1 + (Number(id) % 5), (index) => ({
        ...example('diff-entry-items'),
        filename: `${nth(AREAS, Number(id) + index)}/index.ts`,
      })),
    [`GET ${REPO}/releases/latest`]: () => ({ ...example('release'), published_at: daysAgo(14) }),
    [`GET ${REPO}/commits`]: (query) => page(commits, query, { since: (it, date) => it.commit.committer.date >= date }),
    [`GET ${REPO}/actions/runs`]: (query) => {
      const found = page(runs, query, { status: (it, status) => [it.status, it.conclusion].includes(status) });
      return { total_count: found.length, workflow_runs: found };
    },
    [`GET ${REPO}/actions/runs/{id}/jobs`]: () => ({ total_count: jobs.length, jobs }),
    [`GET ${REPO}/contributors`]: (query) =>
      page(
        LOGINS.map((login, index) => ({
          ...example('contributor-items-response-if-repository-contains-content'),
          login,
          contributions: 400 >> index,
        })),
        query,
      ),
    'GET /users/{id}': (_, login) => ({ ...example('public-user-default-response'), login, company: `${login} works` }),
  };
}

/** Listens on loopback. `takeRequests` gives what has been asked since it was last called. */
export async function mockGitHub(document: string) {
  const routes = Object.entries(routesOf(document)).map(([line, route]) => ({
    pattern: new RegExp(`^${line.replace('{id}', '(\\w+)').replace(/\{\w+\}/g, '\\w+')}$`),
    route,
  }));
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
    requests.push(`${request.method} ${request.url} ${await text(request)}`);
    for (const { pattern, route } of routes) {
      const match = pattern.exec(`${request.method} ${pathname}`);
      if (!match) continue;
      response.setHeader('content-type', 'application/json').end(JSON.stringify(route(searchParams, match[1] ?? '')));
      return;
    }
    response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    takeRequests: () => requests.splice(0),
    close: () => server.close(),
  };
}
