export interface Task {
  name: string;
  /** What a model would search for, by the tool that it needs. */
  searches: Record<string, string>;
  /** The body of an async function. It also says which calls the plain side makes. */
  code: string;
}

const task = (name: string, searches: Task['searches'], code: string): Task => ({
  name,
  searches,
  code: `const repo = { owner: 'acme', repo: 'shop' };${code.replaceAll('\n    ', '\n')}`,
});

/** A maintainer's chores, both those that go through long lists and those that need only a few small results. */
export const TASKS = [
  task(
    'label the issues that have no label',
    { issues_list_for_repo: 'list open issues in a repository', issues_add_labels: 'add a label to an issue' },
    `
    const { body: issues } = await tools.issues_list_for_repo(repo);
    const numbers = issues.filter((it) => it.labels.length === 0).map((it) => it.number);
    for (const issue_number of numbers)
      await tools.issues_add_labels({ ...repo, issue_number, body: { labels: ['triage'] } });
    return numbers;`,
  ),
  task(
    'find pull requests that await approval',
    { pulls_list: 'list open pull requests', pulls_list_reviews: 'list the reviews of a pull request' },
    `
    const { body: pulls } = await tools.pulls_list(repo);
    const waiting = [];
    for (const { number, title } of pulls.filter((it) => !it.draft)) {
      const { body: reviews } = await tools.pulls_list_reviews({ ...repo, pull_number: number });
      if (!reviews.some((it) => it.state === 'APPROVED')) waiting.push({ number, title });
    }
    return waiting;`,
  ),
  task(
    'find the step at which CI last failed',
    {
      actions_list_workflow_runs_for_repo: 'list failed workflow runs of a repository',
      actions_list_jobs_for_workflow_run: 'list the jobs of a workflow run',
    },
    `
    const runs = await tools.actions_list_workflow_runs_for_repo({ ...repo, status: 'failure', per_page: 1 });
    const { body } = await tools.actions_list_jobs_for_workflow_run({ ...repo, run_id: runs.body.workflow_runs[0].id });
    const failed = (it) => it.conclusion === 'failure';
    return body.jobs.filter(failed).map((job) => ({ job: job.name, step: job.steps.find(failed).name }));`,
  ),
  task(
    'list the changes since the last release',
    { repos_get_latest_release: 'get the latest release', repos_list_commits: 'list commits since a date' },
    `
    const release = await tools.repos_get_latest_release(repo);
    const { body: commits } = await tools.repos_list_commits({ ...repo, since: release.published_at });
    return { since: release.tag_name, changes: commits.map((it) => [it.commit.message.split('\\n')[0], it.author.login]) };`,
  ),
  task(
    'find bugs that await our answer',
    {
      issues_list_for_repo: 'list repository issues with a label',
      issues_list_comments: 'list the comments on an issue',
    },
    `
    const { body: bugs } = await tools.issues_list_for_repo({ ...repo, labels: 'bug' });
    const waiting = [];
    for (const { number, title, comments } of bugs) {
      const thread = comments > 0 ? (await tools.issues_list_comments({ ...repo, issue_number: number })).body : [];
      if (thread.at(-1)?.author_association !== 'MEMBER') waiting.push({ number, title });
    }
    return waiting;`,
  ),
  task(
    "count the next milestone's work by person",
    { issues_list_milestones: 'list milestones', issues_list_for_repo: 'list repository issues in a milestone' },
    `
    const { body: milestones } = await tools.issues_list_milestones({ ...repo, sort: 'due_on' });
    const next = milestones.find((it) => it.open_issues > 0);
    const { body: issues } = await tools.issues_list_for_repo({ ...repo, milestone: String(next.number) });
    const counts = {};
    for (const login of issues.map((it) => it.assignee?.login ?? 'nobody')) counts[login] = (counts[login] ?? 0) + 1;
    return { milestone: next.title, counts };`,
  ),
  task(
    'say where the top contributors work',
    { repos_list_contributors: 'list the contributors of a repository', users_get_by_username: "get a user's profile" },
    `
    const { body: top } = await tools.repos_list_contributors({ ...repo, per_page: 5 });
    const people = [];
    for (const { login, contributions } of top)
      people.push({ login, contributions, company: (await tools.users_get_by_username({ username: login })).company });
    return people;`,
  ),
  task(
    'find pull requests that touch migrations',
    { pulls_list: 'list open pull requests', pulls_list_files: 'list the files that a pull request changes' },
    `
    const { body: pulls } = await tools.pulls_list(repo);
    const found = [];
    for (const { number, title } of pulls) {
      const { body: files } = await tools.pulls_list_files({ ...repo, pull_number: number });
      if (files.some((it) => it.filename.startsWith('migrations/'))) found.push({ number, title });
    }
    return found;`,
  ),
  task(
    'close the finished milestones',
    { issues_list_milestones: 'list milestones', issues_update_milestone: 'close a milestone' },
    `
    const { body: milestones } = await tools.issues_list_milestones(repo);
    const finished = milestones.filter((it) => it.open_issues === 0);
    for (const { number } of finished)
      await tools.issues_update_milestone({ ...repo, milestone_number: number, state: 'closed' });
    return finished.map((it) => it.title);`,
  ),
  task(
    'report the workflow that fails most',
    {
      actions_list_workflow_runs_for_repo: 'list failed workflow runs of a repository',
      issues_create: 'create an issue',
    },
    `
    const { body } = await tools.actions_list_workflow_runs_for_repo({ ...repo, status: 'failure' });
    const counts = {};
    for (const { name } of body.workflow_runs) counts[name] = (counts[name] ?? 0) + 1;
    const [worst, failures] = Object.entries(counts).sort((a, b) => b[1] - a[1])[0];
    const made = await tools.issues_create({ ...repo, title: worst + ' has failed ' + failures + ' times' });
    return { worst, failures, issue: made.body.number };`,
  ),
];
