import { availableParallelism, cpus } from 'node:os';
import { CannotMeasure } from './programs.js';
import { Report } from './report.js';
import { baseline } from './suites/baseline.js';
import { codeMode } from './suites/code-mode.js';
import { commands } from './suites/commands.js';
import { connections } from './suites/connections.js';
import { consolePage } from './suites/console.js';
import { contracts } from './suites/contracts.js';
import { curation } from './suites/curation.js';
import { dev } from './suites/dev.js';
import { features } from './suites/features.js';
import { firstCall } from './suites/first-call.js';
import { generate } from './suites/generate.js';
import { importing } from './suites/import.js';
import { methods } from './suites/methods.js';
import { neighbours } from './suites/neighbours.js';
import { peers } from './suites/peers.js';
import { people } from './suites/people.js';
import { proxy } from './suites/proxy.js';
import { resources } from './suites/resources.js';
import { rest } from './suites/rest.js';
import { routes } from './suites/routes.js';
import { scripts } from './suites/scripts.js';
import { search } from './suites/search.js';
import { size } from './suites/size.js';
import { sql } from './suites/sql.js';
import { start } from './suites/start.js';
import { stored } from './suites/stored.js';
import { stress } from './suites/stress.js';
import { strict } from './suites/strict.js';
import { tokens } from './suites/tokens.js';
import { writes } from './suites/writes.js';

const SUITES = new Map<string, (report: Report) => Promise<void>>([
  ['generate', generate],
  ['commands', commands],
  ['import', importing],
  ['curation', curation],
  ['dev', dev],
  ['console', consolePage],
  ['peers', peers],
  ['baseline', baseline],
  ['start', start],
  ['first-call', firstCall],
  ['size', size],
  ['rest', rest],
  ['routes', routes],
  ['strict', strict],
  ['resources', resources],
  ['writes', writes],
  ['people', people],
  ['contracts', contracts],
  ['methods', methods],
  ['sql', sql],
  ['connections', connections],
  ['proxy', proxy],
  ['scripts', scripts],
  ['stored', stored],
  ['search', search],
  ['tokens', tokens],
  ['code-mode', codeMode],
  ['features', features],
  ['stress', stress],
  ['neighbours', neighbours],
]);

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !SUITES.has(name));
if (unknown !== undefined) {
  console.error(`There is no suite "${unknown}". Choose from: ${[...SUITES.keys()].join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version} on ${process.platform}, ${availableParallelism()} × ${cpus()[0]?.model}`);
console.log('Figures are medians of interleaved runs, with their range in brackets.');
const report = new Report();
try {
  for (const [name, suite] of SUITES) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    console.log(`\n${name}`);
    await suite(report);
  }
  console.log(`\nTargets: ${report.met} met, ${report.missed} missed.`);
  process.exitCode = report.missed > 0 ? 1 : 0;
} catch (error) {
  console.error(error instanceof CannotMeasure ? error.message : error);
  process.exitCode = 2;
}
