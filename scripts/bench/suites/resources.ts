import { load } from '../load.js';
import { ERAS, mcpRequest } from '../mcp.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { type BenchRequest, buildWithKey, launcher } from '../server.js';

const TEMPLATES = 20;
const input = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };

/** One tool, called and read as a resource. Its template is the last of those that share its scheme. */
export function resources(report: Report): Promise<void> {
  const tools = Array.from({ length: TEMPLATES }, (_, index) => `note_${index + 10}`).flatMap((name) => [
    [
      `tools/${name}.yaml`,
      { name, description: 'Read.', class: 'read', scopes: ['READ'], input, resource: `notes://${name}/{id}` },
    ],
    [`tools/${name}.ts`, "export default async ({ id }) => ({ id, text: 'A short sample note.' });"],
  ]);
  const files = { 'toolc.yaml': { version: 1, name: 'bench', scopes: { READ: 'Read' } }, ...Object.fromEntries(tools) };
  return withProjects({ files }, async ({ files: project }) => {
    const headers = await buildWithKey(project);
    const server = await launcher(project)();
    const name = `note_${TEMPLATES + 9}`;
    const uri = `notes://${name}/n1`;
    const sending = (request: BenchRequest) => () => load(server, request, { expect: 'sample note' });
    const contenders = {
      call: sending(mcpRequest(ERAS.modern, headers, 'tools/call', { name, arguments: { id: 'n1' } }, '1')),
      read: sending(mcpRequest(ERAS.modern, { ...headers, 'mcp-name': uri }, 'resources/read', { uri }, '1')),
    };
    await interleave(1, contenders);
    const { call, read } = await interleave(4, contenders);
    report.add('tools/call', call.perSecond, 'a second');
    report.add('resources/read', read.perSecond, 'a second');
    report.ratio('  against a call', read.perSecond, call.perSecond, { atLeast: 0.9 });
  });
}
