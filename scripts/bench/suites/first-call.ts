import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject } from '../../../src/base/json.js';
import type { Catalog, Tool } from '../../../src/catalog/model.js';
import { Sampler } from '../../../src/contract/samples/sampler.js';
import { adapt } from '../../../src/dialects/adapt.js';
import { reachableRefs, resolver, standalone } from '../../../src/schema/references.js';
import { Validator } from '../../../src/schema/validator.js';
import type { Running, ScratchProject } from '../../scratch-project.js';
import { timeNode } from '../command.js';
import { documentOf, githubDocument } from '../peers/install.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave, median } from '../sample.js';
import { buildWithKey, send } from '../server.js';

/** Besides the two largest, this many of an API's tools are called, at even steps through its list. */
const OTHER_TOOLS = 30;

/** A tool's arguments in each form, and its service's reply, as JSON. */
interface Sample {
  name: string;
  plain: string;
  strict: string;
  reply: string;
}

interface Timing {
  ms: number;
  waitMs: number;
}

/**
 * The slowest first call of an API's tools, and the longest that other requests wait meanwhile. The tools with the
 * largest schemas are each the very first call of a new server.
 * `BENCH_DOCUMENTS` lists other documents to use, as PATH does folders.
 */
export async function firstCall(report: Report): Promise<void> {
  const documents = process.env.BENCH_DOCUMENTS?.split(delimiter).map((path) => resolve(path)) ?? [
    githubDocument(),
    ...['stripe.com', 'kubernetes.io', 'zoom.us', 'atlassian.com/jira'].map(documentOf),
  ];
  const service = { reply: '' };
  const mock = createServer((request, response) =>
    request.resume().on('end', () => response.setHeader('content-type', 'application/json').end(service.reply)),
  );
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  try {
    for (const document of documents) {
      await withProjects({ project: { 'toolc.yaml': { version: 1, name: 'bench' } } }, async ({ project }) => {
        const headers = await setUp(project, document, (mock.address() as AddressInfo).port);
        const [largestInput, largestOutput, ...others] = samplesOf(JSON.parse(project.read('generated/catalog.json')));
        const { node } = await interleave(9, { node: () => timeNode(project, '--eval', '') });
        report.add(`an empty Node script, beside ${basename(document)}`, node.ms, 'ms');

        const launchers = { build: () => project.serveBuilt(), serve: () => project.serve() };
        for (const [from, launch] of Object.entries(launchers)) {
          const timings: Timing[] = [];
          const runs = [
            ['plain', [largestOutput, largestInput, ...others]],
            ['strict', [largestInput, largestOutput, ...others]],
          ] as const;
          for (const [form, samples] of runs) {
            const server = await launch();
            for (const sample of samples as readonly Sample[]) {
              service.reply = sample.reply;
              const path = `/v1/ai/tools/${sample.name}/call`;
              timings.push(await whileWatched(server, () => send(server, { path, headers, body: sample[form] })));
            }
            await server.stop();
          }
          const slowest = Math.max(...timings.map(({ ms }) => ms));
          report.add(`  ${from}: the slowest of ${timings.length} first calls`, slowest, 'ms');
          report.add('    against the empty script', slowest / median(node.ms), 'times', { atMost: 4 });
          report.add('    the longest wait of others', Math.max(...timings.map((it) => it.waitMs)), 'ms', {
            atMost: 100,
          });
        }
      });
    }
  } finally {
    mock.close();
  }
}

/** Imports an API with all of its tools open to models, so that each can be called in strict form too. */
async function setUp(project: ScratchProject, document: string, port: number): Promise<Record<string, string>> {
  await project.must(
    'import',
    'openapi',
    document,
    '--api',
    'api',
    '--base-url',
    `http://127.0.0.1:${port}`,
    '--writes',
  );
  for (const name of readdirSync(project.path('tools/api'))) {
    const file = `tools/api/${name}`;
    const text = project.read(file).replace(/^class: (send|operator)/m, 'class: write');
    project.write({ [file]: text.replace(/\bSEND_API\b/, 'WRITE_API') });
  }
  for (const [, name] of project.read('toolc.yaml').matchAll(/env: (\w+)/g))
    project.env[name as string] = 'sample-secret';
  await project.must('generate');
  return buildWithKey(project);
}

/** The tool with the largest input, the one whose output reaches the most, and others. All optional parts are filled in. */
function samplesOf({ tools, schemas: shared }: Catalog): Sample[] {
  const sizes = new Map(Object.values(shared).map((it) => [it, JSON.stringify(it).length]));
  const largest = (field: 'input' | 'output') => {
    const sizeOf = ({ [field]: schema = {} }: Tool) => {
      const follow = resolver(schema, shared);
      const reached = [...reachableRefs(schema, follow)].map((ref) => sizes.get(follow(ref) ?? true) ?? 0);
      return reached.reduce((sum, size) => sum + size, JSON.stringify(schema).length);
    };
    const all = tools.map(sizeOf);
    return tools[all.indexOf(Math.max(...all))] as Tool;
  };
  const step = Math.ceil(tools.length / OTHER_TOOLS);
  return [largest('input'), largest('output'), ...tools.filter((_, index) => index % step === 0)].flatMap((tool) => {
    const input = standalone(tool.input, shared);
    const value = new Sampler(new Validator(input)).fullest();
    if (!isObject(value)) return [];
    return {
      name: tool.name,
      plain: JSON.stringify(value),
      strict: JSON.stringify(adapt(input, 'openai-strict').encode(value)),
      reply: JSON.stringify(new Sampler(new Validator(tool.output ?? {}, { shared })).fullest() ?? {}),
    };
  });
}

/** Times `work`, and the slowest of the small requests that are sent one after another while it lasts. */
async function whileWatched(server: Running, work: () => Promise<unknown>): Promise<Timing> {
  const timed = async (run: () => Promise<unknown>) => {
    const began = performance.now();
    await run();
    return performance.now() - began;
  };
  const probe = () => send(server, { path: '/healthz' });
  // Two connections are open before the clock starts.
  await Promise.all([probe(), probe()]);
  let isDone = false;
  const working = timed(work).finally(() => {
    isDone = true;
  });
  const watch = async () => {
    let waitMs = 0;
    for (; !isDone; await sleep(2)) waitMs = Math.max(waitMs, await timed(probe));
    return waitMs;
  };
  const [ms, waitMs] = await Promise.all([working, watch()]);
  return { ms, waitMs };
}
