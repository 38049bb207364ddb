import { mapValues, valueAt } from '../../base/json.js';
import { showProblems } from '../../schema/problems.js';
import { resolver } from '../../schema/references.js';
import type { SchemaObject } from '../../schema/schema.js';
import { toCompleter } from '../completion.js';
import type { BindSource } from '../config.js';
import { type Place, within } from '../diagnostics.js';
import { type Completer, type Example, type Resource, reachesModels, type Tool } from '../model.js';
import { resultPicker } from '../pick.js';
import { type AppDefinition, compileApp } from './app.js';
import { compilePropose, compileRate } from './approval.js';
import { checkSummary, compileWhen } from './argument-uses.js';
import { bindingsOf } from './bindings.js';
import type { ToolContext } from './context.js';
import { compileInput } from './input.js';
import { compilePick } from './pick.js';
import { compileResource } from './resource.js';
import { checkScopes } from './scopes.js';
import { checkShape } from './shape.js';
import { compileTimeout } from './timeout.js';

interface ToolDefinition
  extends Omit<
    Tool,
    | 'bind'
    | 'examples'
    | 'timeoutMs'
    | 'handler'
    | 'withheld'
    | 'ui'
    | 'task'
    | 'confirm'
    | 'rate'
    | 'resource'
    | 'complete'
  > {
  resource: string | Resource;
  complete: Record<string, string | Completer>;
  confirm: boolean | { when: SchemaObject };
  rate: string;
  offer: string[];
  ui: AppDefinition;
  bind: Record<string, BindSource>;
  examples: Partial<Example>[];
  timeout: string;
  task: boolean | 'deferred';
}

const NO_ARGUMENTS: SchemaObject = { type: 'object', properties: {} };

/** Checks one tool's definition, reporting all that is wrong with it. Gives the tool only if nothing is. */
export function checkTool(written: unknown, place: Place, handler: string, context: ToolContext): Tool | undefined {
  const { findings, schemas, methods } = context;
  const before = findings.errors;
  const definition: Partial<ToolDefinition> = checkShape(methods.format, written, place, findings);
  checkNames(definition, place, context);
  checkPolicy(definition, written, place, context);

  const timeoutMs = compileTimeout(definition, place, context);

  const bundled = schemas.check(definition.input ?? NO_ARGUMENTS, within(place, 'input'));
  const compiled =
    bundled &&
    compileInput(
      bundled,
      { bindings: bindingsOf(definition, bundled, place, context), offer: definition.offer },
      place,
      context,
    );
  const {
    bind: _bind,
    examples: _examples,
    complete,
    confirm,
    task: _task,
    rate: writtenRate,
    resource: writtenResource,
    ui,
    ...plain
  } = definition;
  if (compiled) methods.check({ ...plain, ...compiled }, place, context);
  const method = methods.compile(plain, place, context);
  const whole = definition.output && schemas.check(definition.output, within(place, 'output'));
  const picked = definition.pick && compilePick(definition.pick, whole, place, context);
  const output = definition.pick ? picked?.output : whole;
  const execution = method && picked && whole ? methods.whenPicked(method, whole) : method;

  const summary = definition.summary?.trim();
  if (summary && compiled) checkSummary(summary, compiled, place, context);
  const when = typeof confirm === 'object' && compileWhen(confirm.when, compiled, place, context);
  const propose =
    definition.propose &&
    compilePropose(definition.propose, { ...definition, output, pick: picked?.pick }, place, context);
  const rate = writtenRate === undefined ? undefined : compileRate(writtenRate, place, context);
  const resource =
    writtenResource === undefined ? undefined : compileResource(writtenResource, compiled, place, context);

  const keep = picked && resultPicker(picked.pick, output, resolver(output ?? {}, schemas.shared));
  const examples = definition.examples?.map((example) => ({
    input: {},
    ...example,
    ...(keep && example.output !== undefined && { output: keep(example.output) }),
  }));
  for (const [index, example] of (examples ?? []).entries()) {
    for (const [side, schema] of [['input', compiled?.input] as const, ['output', output] as const]) {
      if (schema === undefined || example[side] === undefined) continue;
      for (const problem of schemas.problems(schema, schema, example[side])) {
        const at = within(place, 'examples', index, side, ...problem.path);
        findings.report('invalid-example', at, showProblems([problem], `the ${side}`));
      }
    }
  }
  if (findings.errors > before || !compiled || (definition.output && !output)) return undefined;

  const tool = definition as ToolDefinition;
  return {
    name: tool.name,
    title: tool.title,
    description: tool.description.trim(),
    class: tool.class,
    scopes: tool.scopes,
    toolsets: tool.toolsets ?? [],
    ...compiled,
    output,
    pick: picked?.pick,
    examples,
    keywords: tool.keywords,
    pinned: tool.pinned || undefined,
    maxResultChars: tool.maxResultChars,
    trusted: tool.trusted || undefined,
    resource,
    complete: complete && mapValues(complete, toCompleter),
    ui: ui ? compileApp(ui, tool.name, place) : undefined,
    idempotency: tool.idempotency,
    confirm: when ? { when } : confirm ? true : undefined,
    summary,
    propose,
    rate,
    destructive: tool.destructive,
    deprecated: tool.deprecated?.trim(),
    appliesLimits: tool.appliesLimits,
    timeoutMs,
    task: tool.task || undefined,
    ...(execution ?? { handler }),
  };
}

function checkNames(tool: Partial<ToolDefinition>, place: Place, { findings, settings }: ToolContext): void {
  if (tool.name === '__proto__')
    findings.report('reserved-name', within(place, 'name'), tool.name, 'JavaScript gives it a meaning');
  if (!settings) return;
  checkScopes(tool.scopes, place, settings, findings);
  for (const [index, toolset] of (tool.toolsets ?? []).entries()) {
    if (Object.hasOwn(settings.toolsets, toolset)) continue;
    findings.report('unknown-toolset', within(place, 'toolsets', index), toolset, Object.keys(settings.toolsets));
  }
}

function checkPolicy(
  tool: Partial<ToolDefinition>,
  written: unknown,
  place: Place,
  { findings, methods }: ToolContext,
): void {
  if (tool.class === undefined) return;
  const misplaced = (key: keyof ToolDefinition, where: string) => {
    if (tool[key]) findings.report('misplaced-key', within(place, key), key, where);
  };
  const hasMethod = methods.names.some((name) => valueAt(written, [name]) !== undefined);
  if (!hasMethod)
    for (const key of ['api', 'responseMapping'] as const) misplaced(key, 'tools with an execution method');
  if (tool.class !== 'read' || hasMethod) misplaced('trusted', 'read tools with a handler');
  if (tool.class !== 'read') misplaced('resource', 'read tools');
  if (!reachesModels({ class: tool.class })) misplaced('ui', 'read and write tools');
  if (tool.pinned && !tool.propose && !reachesModels({ class: tool.class }))
    findings.report('pinned-hidden', within(place, 'pinned'), tool.class);
  if (tool.class === 'read')
    for (const key of ['idempotency', 'destructive'] as const) misplaced(key, 'tools that change something');
}
