import { listOf, show, suggest } from '../../base/words.js';
import { declarationsOf, declaredKeys } from '../../schema/applies.js';
import { resolver } from '../../schema/references.js';
import { type Schemas, typesOf } from '../../schema/schema.js';
import { completerArguments, variablesOf } from '../completion.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import type { Completer, Tool } from '../model.js';
import { keysOfPath, partsAt } from '../pick.js';

/** What a definition that refers to tools is checked against, once all of them have been read. */
export interface ToolsContext {
  findings: Findings;
  /** Those without errors. */
  tools: Tool[];
  /** Where each tool is defined, with errors or not. */
  places: ReadonlyMap<string, Place>;
  shared: Schemas;
}

/** Checks a tool's `complete`, which is for the variables of its resource. */
export function checkToolCompleters(tool: Tool, context: ToolsContext): void {
  if (!tool.complete) return;
  const place = within(context.places.get(tool.name) as Place, 'complete');
  const variables = variablesOf(tool);
  if (variables.length === 0) {
    context.findings.report('misplaced-key', place, 'complete', 'tools whose resource has variables');
    return;
  }
  for (const [name, completer] of Object.entries(tool.complete)) {
    const others = variables.filter((it) => it !== name);
    if (variables.includes(name)) checkCompleter(completer, others, within(place, name), context);
    else context.findings.report('unknown-key', within(place, name), name, variables);
  }
}

/** `others` are the arguments that a person may have filled in already. */
export function checkCompleter(completer: Completer, others: string[], place: Place, context: ToolsContext): void {
  const { findings, tools, places, shared } = context;
  const report = (message: string, hint: string) => findings.report('invalid-completion', place, message, hint);
  const tool = tools.find(({ name }) => name === completer.tool);
  if (!tool) {
    if (!places.has(completer.tool))
      report(`There is no tool ${show(completer.tool)}.`, suggest(completer.tool, [...places.keys()]));
    return;
  }
  if (tool.class !== 'read' || tool.confirm || tool.task) {
    const message = `${tool.name} cannot complete an argument, since it would be called at each keystroke.`;
    report(message, 'Name a read tool without "confirm" or "task".');
    return;
  }

  const { offered, typed } = completerArguments(completer, tool, shared);
  const lacking = (tool.input.required ?? []).filter((name) => name !== typed && !others.includes(name));
  if (typed !== undefined && !offered.includes(typed))
    report(`${tool.name} has no argument ${show(typed)}.`, suggest(typed, offered));
  else if (lacking.length > 0) {
    const hint = `It is given only what has been typed and the other arguments. Name the argument for the first: { tool: ${tool.name}, argument: NAME }.`;
    report(`${tool.name} requires ${listOf(lacking, 'and')}, which nothing would give it.`, hint);
  }

  if (!tool.output) return;
  const resolve = resolver(tool.output, shared);
  let parts = partsAt([tool.output], resolve);
  for (const key of completer.values === undefined ? [] : keysOfPath(completer.values)) {
    const known = declaredKeys(parts);
    if (known.length > 0 && !known.includes(key)) {
      report(`The output of ${tool.name} has no ${show(completer.values)}.`, suggest(key, known));
      return;
    }
    parts = partsAt(declarationsOf(parts, key), resolve);
  }
  const types = parts.flatMap((part) => typesOf(part) ?? []).filter((type) => type !== 'array' && type !== 'null');
  if (types.length > 0 && types.every((type) => type === 'object')) {
    const hint = `Name the path of the values in its result: { tool: ${tool.name}, values: items.id }.`;
    report(`${tool.name} gives objects, where text or numbers are needed.`, hint);
  }
}
