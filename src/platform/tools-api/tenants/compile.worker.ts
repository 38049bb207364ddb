import { TIMED_OUT, withinTime } from '../../../base/deadline.js';
import type { JsonObject } from '../../../base/json.js';
import { SchemaChecker } from '../../../catalog/checks/schemas.js';
import { checkTool } from '../../../catalog/checks/tool.js';
import { Findings } from '../../../catalog/diagnostics.js';
import { argumentNames, type Catalog, type Tool } from '../../../catalog/model.js';
import { STRICTEST_DIALECTS } from '../../../dialects/providers/index.js';
import { offersOf } from '../../../exports/lists.js';
import { loadChecks } from '../../../methods/check.js';
import type { AnyMethod } from '../../../methods/method.js';
import { methodOf, schemasIn } from '../../../methods/registry.js';
import { ArgumentReader } from '../../../runtime/arguments.js';
import { compilingAll } from '../../../schema/deferred.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { Validator } from '../../../schema/validator.js';
import { describeFindings } from './definition.js';
import { type Compiled, EXECUTION_METHODS, executionMethodOf } from './records.js';

export interface CheckTask {
  definition: JsonObject;
  catalog: Catalog;
  /** One that is checked again has shown already that it is cheap enough. */
  isNew: boolean;
}

export type Verdict = Omit<Compiled, 'basis'>;

/** The server repeats each step of the trial on its own thread. An ordinary tool takes a hundredth of this. */
const MAX_STEP_MS = 1000;
const MAX_CHECK_MS = 3000;
/** Each use of an argument is a copy of it in the request. */
const MAX_USES = 50;

export default async function checkAll(tasks: CheckTask[]): Promise<Verdict[]> {
  const methods = await loadChecks(tasks.map(({ definition }) => definition));
  return tasks.map(({ definition, catalog, isNew }) => {
    const findings = new Findings();
    const context = {
      findings,
      schemas: new SchemaChecker(findings),
      methods,
      settings: catalog,
      isTenantDefined: true,
    };
    const tool = withinTime(MAX_CHECK_MS, () => checkTool(definition, { file: 'tool', path: [] }, '', context));
    if (tool === TIMED_OUT)
      return {
        problem: 'parameters or output: Checking takes too long. A pattern may backtrack on a default or an example.',
      };
    if (!tool) return { problem: describeFindings(findings.all) };
    const problem = isNew ? (overusedArgument(tool) ?? costlySchema(tool, catalog)) : undefined;
    return problem ? { problem } : { tool };
  });
}

const configFieldOf = (tool: Tool) => EXECUTION_METHODS[executionMethodOf(methodOf(tool)?.name) ?? 'custom'][1];

function overusedArgument(tool: Tool): string | undefined {
  const config = tool[(methodOf(tool) as AnyMethod).name];
  // Source text is no template.
  const text = typeof config === 'string' ? '' : JSON.stringify(config);
  const uses = (name: string) =>
    text.split(`{${name}}`).length + text.split(`"key":${JSON.stringify(name)}`).length - 2;
  const name = argumentNames(tool, {}).find((it) => uses(it) > MAX_USES);
  return name && `${configFieldOf(tool)}: The argument ${name} is used more than ${MAX_USES} times.`;
}

/** Does what serving the tool will take, to see that it is quick. */
function costlySchema(tool: Tool, catalog: Catalog): string | undefined {
  const validate = (schema: object | undefined) => () => schema && new Validator(schema as SchemaObject).problems(null);
  const steps: [field: string, step: () => unknown][] = [
    ['parameters', validate(tool.input)],
    ['parameters', () => new ArgumentReader(tool, {}).read({}, 'actions')],
    ['output', validate(tool.output)],
    ...schemasIn(tool).map(([key, schema]): [string, () => unknown] => [
      `${configFieldOf(tool)}.${key}`,
      validate(schema),
    ]),
    ...STRICTEST_DIALECTS.map((dialect): [string, () => unknown] => [
      'parameters',
      () => [...offersOf([tool], catalog, dialect)],
    ]),
  ];
  const [field] = steps.find(([, step]) => withinTime(MAX_STEP_MS, () => compilingAll(step)) === TIMED_OUT) ?? [];
  return field && `${field}: The schema takes too long to prepare. Make it smaller, or combine fewer alternatives.`;
}
