import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { buildSchema, getNamedType, getNullableType, graphql, isLeafType, isListType } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { sharedProject } from '../support/project.js';

const many = (count, field) => Array.from({ length: count }, (_, n) => field(n)).join(' ');
const PAGE = 'first: Int, last: Int, after: String';
const large = (name, own) => `type ${name} implements Node {
  ${many(60, (n) => `flag${n}: Boolean`)} id: ID! title: String! ${own} cloneToken: String author: User
  ${many(20, (n) => `related${n}: Issue`)} comments(${PAGE}): Comments! file(path: String): User
}`;
const SDL = `
directive @auth on FIELD_DEFINITION
scalar Upload scalar Moment
interface Node { id: ID! }
type User implements Node { id: ID! login: String! ${many(30, (n) => `fact${n}: String`)} }
${large('Issue', 'state: Int!')} ${large('Pull', 'state: String!')} ${large('Comment', 'body: String!')}
${many(50, (n) => `type Event${n} implements Node { id: ID! at${n}: Int }`)}
union Found = Issue | Pull | User
type PageInfo { hasNextPage: Boolean! endCursor: String }
type CommentEdge { cursor: String! node: Comment }
type Comments { edges: [CommentEdge] pageInfo: PageInfo! }
type FoundEdge { cursor: String! node: Found }
type FoundConnection { issueCount: Int! edges: [FoundEdge] nodes: [Found] pageInfo: PageInfo! }
type UserError { field: [String!] message: String! }
type SaveDraftPayload { clientMutationId: String commentEdge: CommentEdge subject: Node userErrors: [UserError!]! query: Query }
type Feed { comments(${PAGE}): Comments! }
type IssueMutations { renameIssue(title: String!): Issue archiveAll: Boolean }
type Query {
  search(query: String!, since: Moment, ${PAGE}): FoundConnection! node(id: ID!): Node issue(id: ID!): Issue @auth feed: Feed
}
type Mutation { saveDraft(body: String!, file: Upload): SaveDraftPayload issues: IssueMutations }
`;

const schema = buildSchema(SDL);
let asked;
/** Gives every field a value, and refuses what such services do. */
function fieldResolver(_, args, __, { returnType, fieldName, parentType }) {
  asked.push({ fieldName, args });
  const isPaged = parentType.getFields()[fieldName].args.some(({ name }) => name === 'first');
  if (isPaged && !args.first === !args.last) throw new Error('Give either first or last');
  const type = getNamedType(returnType);
  if (type.name === 'Found') return ['Issue', 'Pull', 'User'].map((__typename) => ({ __typename }));
  const value = isLeafType(type) ? ({ Int: 1, Boolean: true }[type.name] ?? fieldName) : { __typename: 'Issue' };
  return isListType(getNullableType(returnType)) ? [value] : value;
}
const upstream = createServer(async (request, response) => {
  const { query: source, variables: variableValues } = JSON.parse(await text(request));
  asked = [];
  response.end(JSON.stringify(await graphql({ schema, source, variableValues, fieldResolver })));
});
afterAll(() => void upstream.close());
const made = sharedProject({ 'toolc.yaml': 'version: 1\nname: sample\n', 'a.graphql': SDL });

let summary;
let api;
beforeAll(async () => {
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${Object(upstream.address()).port}`;
  summary = await made.must('import', 'graphql', 'a.graphql', '--api', 'hub', '--writes', '--base-url', url);
  await made.must('generate');
  const { scopes } = JSON.parse(made.read('generated/catalog.json'));
  const own = Object.keys(scopes).filter((it) => it.endsWith('_HUB'));
  api = client((await made.serve()).url, await made.key('--scopes', own.join()));
}, 60_000);

/** The service validates each query, and toolc each result against the tool's output. */
async function result(name, input = {}) {
  const { body, text } = await api.action(name, input, { 'idempotency-key': crypto.randomUUID() });
  expect(body.data, text).toBeDefined();
  expect(asked.length).toBeLessThan(150);
  return body.data;
}

test("a search gives its counts, its page and each of a union's members", async () => {
  expect((await result('search', { query: 'a' })).search).toMatchObject({
    issueCount: 1,
    pageInfo: { hasNextPage: true, endCursor: 'endCursor' },
    nodes: [
      { __typename: 'Issue', id: 'id', title: 'title', state: 1 },
      { __typename: 'Pull', title: 'title', Pull_state: 'state' },
      { __typename: 'User', login: 'login' },
    ],
  });
});

test.each([
  [{}, { first: 20 }],
  [{ first: 3 }, { first: 3 }],
  [{ last: 3 }, { first: null, last: 3 }],
])('a connection has one page size, given %j', async (given, sent) => {
  await result('search', { query: 'a', ...given });
  expect({ ...asked[0].args }).toEqual({ query: 'a', ...sent });
});

test('a payload gives the changed object and its errors', async () => {
  expect((await result('save_draft', { body: 'a' })).saveDraft).toMatchObject({
    commentEdge: { node: { id: 'id', body: 'body' } },
    subject: { id: 'id' },
    userErrors: [{ field: ['field'], message: 'message' }],
  });
});

test('a large object keeps its telling fields, and none that is paged, needs a key or is a secret', async () => {
  const { issue } = await result('issue', { id: '1' });
  expect(issue).toMatchObject({ id: 'id', title: 'title', state: 1, author: { login: 'login' } });
  for (const name of ['comments', 'file', 'cloneToken']) expect(issue).not.toHaveProperty(name);
  expect((await result('node', { id: '1' })).node).toMatchObject({ __typename: 'Issue', title: 'title' });
});

test('a wrapper of nothing but a connection gives its first page', async () => {
  expect((await result('feed')).feed.comments.edges).toMatchObject([{ cursor: 'cursor', node: { body: 'body' } }]);
});

test('each mutation of a group is a tool, and runs no other', async () => {
  expect((await result('issues_rename_issue', { title: 'a' })).issues.renameIssue.id).toBe('id');
  expect(asked.map((it) => it.fieldName)).not.toContain('archiveAll');
});

test.each(['paged or need arguments', 'most useful', 'like secrets', '20 items', '@auth', 'Upload', 'form of Moment'])(
  'the summary tells once of: %s',
  (words) => expect(summary.split(words)).toHaveLength(2),
);
