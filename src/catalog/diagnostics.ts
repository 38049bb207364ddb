import type { Place } from '../base/place.js';
import { listOf, shorten, show, suggest } from '../base/words.js';

export type Severity = 'error' | 'warning' | 'note';

export { type Place, within } from '../base/place.js';

export interface Finding {
  severity: Severity;
  code: DiagnosticCode;
  message: string;
  hint: string;
  /** A note's message without its detail. */
  summary?: string;
  place: Place;
}

type Wording<Facts extends unknown[]> = (...facts: Facts) => [message: string, hint: string, summary?: string];
const error = <Facts extends unknown[]>(words: Wording<Facts>) => ({ severity: 'error' as Severity, words });
const warning = <Facts extends unknown[]>(words: Wording<Facts>) => ({ severity: 'warning' as Severity, words });
const note = <Facts extends unknown[]>(words: Wording<Facts>) => ({ severity: 'note' as Severity, words });

export const MODE_ADVICE =
  'Set "mode: search" or "mode: code" in toolc.yaml, and a model is listed a few tools that find and call the rest.';

/** Every mistake that toolc reports in a project. */
export const DIAGNOSTICS = {
  'file-unreadable': error((reason: string) => [
    `The file cannot be read: ${reason}`,
    'Save it as UTF-8 text, readable by you.',
  ]),
  'file-too-large': error((limit: string) => [
    `The file is larger than ${limit}.`,
    'Split it, and join the parts with $ref.',
  ]),
  'yaml-syntax': error((reason: string) => [
    `This is not valid YAML: ${reason}.`,
    'Indent with spaces, and quote text that holds ": " or " #" or starts with a symbol such as * or @.',
  ]),
  'yaml-documents': error(() => ['The file holds more than one YAML document.', 'Give each tool a file of its own.']),
  'duplicate-key': error((key: string, line: number) => [
    `The key ${show(key)} is repeated.`,
    `It first appears on line ${line}. Keep one of the two.`,
  ]),
  'alias-limit': error((what: string) => [
    `This alias ${what}.`,
    'Share large or recursive schemas with $ref instead.',
  ]),
  'inexact-number': error((text: string) => [
    `The number ${text} cannot be held exactly.`,
    'Quote it if it is an identifier, or use a finite number within ±9007199254740991.',
  ]),
  'unknown-key': error((key: string, known: string[]) => [`Unknown key ${show(key)}.`, suggest(key, known)]),
  'missing-key': error((key: string, hint: string) => [`The key ${show(key)} is required.`, hint]),
  'invalid-value': error((message: string, hint: string) => [message, hint]),
  'duplicate-tool': error((name: string, file: string) => [
    `The tool name ${show(name)} is already used in ${file}.`,
    'Rename one of the two.',
  ]),
  'duplicate-prompt': error((name: string, file: string) => [
    `The prompt name ${show(name)} is already used in ${file}.`,
    'Rename one of the two.',
  ]),
  'unused-prompt-argument': warning((name: string) => [
    `No message uses the argument ${name}.`,
    `Write {{${name}}} where it belongs, or remove it.`,
  ]),
  'not-a-prompt': warning((key: string) => [
    `This file is not served as a prompt, since it has no "${key}".`,
    'Add that key. If the file is for another program, start its name with "_" to silence this.',
  ]),
  'invalid-media': error((reason: string) => [
    `${reason}.`,
    "Give the path of a file in the project, from the prompt's folder.",
  ]),
  'unknown-resource': error(() => [
    'No tool serves this resource.',
    'Write a URI that fits the "resource" of a read tool, with {{name}} for an argument.',
  ]),
  'resource-out-of-scope': error((tool: string) => [
    `A key with only the prompt's scopes cannot read this resource, which ${tool} serves.`,
    `Add the scopes of ${tool} to the prompt's.`,
  ]),
  'invalid-completion': error((message: string, hint: string) => [message, hint]),
  'shared-handler': error((handler: string, file: string) => [
    `This tool and ${file} would share the handler ${handler}.`,
    'Rename one of the two files.',
  ]),
  'unknown-scope': error((scope: string, known: string[]) => [
    `The scope ${show(scope)} is not declared.`,
    `${suggest(scope, known)} Scopes are declared under "scopes" in toolc.yaml.`,
  ]),
  'empty-pattern': warning((pattern: string) => [
    `The pattern ${show(pattern)} matches no scope.`,
    'A pattern never matches a privileged scope: name those in full.',
  ]),
  'unknown-toolset': error((toolset: string, known: string[]) => [
    `The toolset ${show(toolset)} is not declared.`,
    `${suggest(toolset, known)} Toolsets are declared under "toolsets" in toolc.yaml.`,
  ]),
  'misplaced-key': error((key: string, where: string) => [
    `${show(key)} applies only to ${where}.`,
    "Remove it, or check the tool's class.",
  ]),
  'invalid-schema': error((message: string, hint: string) => [message, hint]),
  'unknown-keyword': warning((keyword: string) => [
    `${show(keyword)} is not a JSON Schema keyword, so it checks nothing.`,
    'Remove it, or start its name with "x-".',
  ]),
  'unknown-format': warning((format: string, known: string[]) => [
    `The format ${show(format)} is unknown, so it is not checked.`,
    suggest(format, known),
  ]),
  'broken-ref': error((ref: string, reason: string, hint: string) => [`The $ref ${show(ref)} ${reason}.`, hint]),
  'circular-ref': error(() => [
    'This $ref leads back to itself without passing through a property or an item.',
    'A recursive schema must recur inside "properties" or "items".',
  ]),
  'input-not-object': error(() => [
    'The input must describe an object.',
    'Write "type: object" and list the arguments under "properties".',
  ]),
  'reserved-name': error((name: string, reason: string) => [
    `The name ${show(name)} is reserved: ${reason}.`,
    'Rename it.',
  ]),
  'undeclared-required': error((name: string, known: string[], by?: string) => [
    `${show(name)} is required but is not among the properties, so no call ${by === undefined ? '' : `with ${show(by)} `}could be valid.`,
    suggest(name, known),
  ]),
  'invalid-default': error((problems: string) => [
    `The default breaks its schema: ${problems}.`,
    'Change the default, or the schema. Quote a default that is meant as text.',
  ]),
  'invalid-example': error((problems: string) => [
    `The example breaks its schema: ${problems}.`,
    'Change the example, or the schema.',
  ]),
  'invalid-bind': error((name: string, reason: string, hint: string) => [
    `The bound argument ${show(name)} ${reason}.`,
    hint,
  ]),
  'unknown-offer': error((name: string, known: string[]) => [
    `${show(name)} is offered, but the input has no such argument.`,
    suggest(name, known),
  ]),
  'bound-offer': error((name: string, file: string) => [
    `${show(name)} is offered, but it is bound in ${file}.`,
    'Take it out of "offer", or of "bind".',
  ]),
  'unoffered-required': error((name: string, by?: string) => [
    `${show(name)} is required${by === undefined ? '' : ` with ${show(by)}`}, but is neither offered nor bound.`,
    `Add it to "offer", or fix its value with "bind: { ${name}: { value: ... } }".`,
  ]),
  'no-valid-call': error((missing: string[]) =>
    missing.length > 0
      ? [
          `No call could be valid without ${listOf(missing.map(show), 'or')}, which no caller can send.`,
          'Declare and offer, or bind, what one of the alternatives requires.',
        ]
      : ['No call could be valid with the arguments that are bound and offered.', 'Check them against the input.'],
  ),
  'recursive-input': error((name: string) => [
    `The argument ${show(name)} belongs to a schema that holds itself, where a caller could set it.`,
    'Give the nested value a schema of its own, without that argument.',
  ]),
  'invalid-pick': error((path: string, reason: string, hint: string) => [
    `${show(path)} cannot be picked: ${reason}.`,
    hint,
  ]),
  'undeclared-pick': warning((key: string, holder: string, meant: string) => [
    `${show(key)} is picked, but is not among the keys that ${holder} lists.`,
    `Did you mean ${show(meant)}? If not, add it to the output's "properties".`,
  ]),
  'invalid-summary': error((message: string, hint: string) => [message, hint]),
  'invalid-condition': error((message: string, hint: string) => [message, hint]),
  'invalid-resource': error((message: string, hint: string) => [message, hint]),
  'resource-overlap': error((uri: string, tool: string) => [
    `A URI could fit both this and ${show(uri)}, the resource of ${tool}.`,
    'Give the two different fixed text, as in "notes://all" and "notes://by-id/{id}".',
  ]),
  'needless-propose': error((kind: string) => [
    `"propose" is for send and operator tools, and a model can call this ${kind} tool itself.`,
    'To have a person approve its calls, write "confirm: true". To keep it from models, change its class.',
  ]),
  'privileged-propose': error((scope: string) => [
    `The scope ${show(scope)} is privileged, so it is not one to give a model.`,
    'Declare a scope for proposing that is not privileged. The tool\'s own "scopes" say who may approve.',
  ]),
  'no-approver': warning((scopes: string) => [
    `No role ${scopes ? `has ${scopes}` : 'is declared'}, so no role lets a person approve a proposal.`,
    'Give a role the tool\'s scopes, under "roles" in toolc.yaml. A privileged scope must be named in full.',
  ]),
  'derived-name-too-long': error((name: string, most: number) => [
    `"propose" adds the tool ${show(name)}, whose name is longer than ${most} characters.`,
    `Shorten this tool's name by ${name.length - most}.`,
  ]),
  'derived-name-taken': error((name: string, file: string) => [
    `The name ${show(name)} is that of a tool which "propose" in ${file} adds.`,
    'Rename this tool.',
  ]),
  'invalid-method': error((message: string, hint: string) => [message, hint]),
  'unbound-tenant': warning((name: string) => [
    `The argument ${show(name)} looks like a tenant, and the model may choose it.`,
    `Fill it from the credential with "bind: { ${name}: caller.org }".`,
  ]),
  'run-time-only': note((dialect: string, tool: string, subjects: string[], notices: string[]) => {
    const summary = `For ${dialect}, ${tool} has ${listOf(subjects, 'and', 8)} enforced only at run time.`;
    return [
      `${summary} ${shorten(notices.join(' '), 1000)}`,
      'The model is told in the description, and a call that breaks it gets a 422.',
      summary,
    ];
  }),
  'provider-refuses': warning((provider: string, violations: string[]) => [
    `${provider} would refuse this schema if an MCP host passed it on as it is: ${listOf(violations, 'and', 5)}.`,
    `Change the schema, or add "?format=${provider.toLowerCase()}" to the MCP URL. That provider's own export is already adapted.`,
  ]),
  'no-strict-call': warning(() => [
    'A strict wire offers only the keys that an object names, and here those are too few for any valid call.',
    'Say what other keys may hold, with "additionalProperties".',
  ]),
  'too-many-tools': warning((dialect: string, tools: number, most: number, mode: string) => [
    `A request in the dialect ${dialect} takes at most ${most} tools, and this project ${mode === 'all' ? 'has' : `lists, in the mode ${mode},`} ${tools}.`,
    mode === 'all' ? `${MODE_ADVICE} Or narrow each list with toolsets or scopes.` : 'Pin fewer tools.',
  ]),
  'many-tools': note((tools: number) => [
    `A model is listed all ${tools} tools in each request. ${MODE_ADVICE}`,
    'To keep them all listed, set "mode: all".',
  ]),
  'pinned-hidden': warning((kind: string) => [
    `"pinned" has no effect here, since no model is shown a tool of the class ${kind}.`,
    "Remove it, or check the tool's class.",
  ]),
  'meta-tool-clash': warning((name: string, mode: string) => [
    `The mode ${mode} has a tool of its own called ${show(name)}, which is listed and called by that name.`,
    'A model still reaches this one through a search. Rename it, so that the two are not confused.',
  ]),
  'over-budget': error((tokens: number, most: number) => [
    `The tools come to ${tokens} tokens, which is over the budget of ${most}.`,
    '"toolc budget" shows what each costs.',
  ]),
  'app-file': error((file: string, reason: string) => [
    `The file ${file} ${reason}.`,
    'A path leads from the file that holds it to another of the project. Text is UTF-8.',
  ]),
  'app-page': error((reason: string) => [
    `The page cannot be built. ${reason.replace(/\.?$/, '.')}`,
    "A page's scripts and styles are bundled for a browser. Install the packages that they import.",
  ]),
  'app-too-large': error((file: string, limit: string) => [
    `${file} makes a page of more than ${limit}.`,
    'Load large files from an origin that you list under ui.csp.resourceDomains.',
  ]),
  'app-blocked': warning((origin: string, list: string, tool: string) => [
    `Hosts will not let the app of ${tool} load this from ${origin}.`,
    `Add the origin to ui.csp.${list}.`,
  ]),
  'app-no-data': warning((tool: string) => [
    `The page reads structuredContent, which ${tool} does not send.`,
    `Read _meta['toolc/result'] instead. Or, if the result holds no text from outside, give the tool "trusted: true" and an "output".`,
  ]),
  'app-unknown-tool': error((name: string, known: string[]) => [
    `There is no tool ${show(name)}.`,
    suggest(name, known),
  ]),
  'app-hidden-tool': error((name: string, kind: string) => [
    `An app cannot call the ${kind} tool ${name}.`,
    `An app calls as a model does. Give the tool "propose", and call propose_${name}.`,
  ]),
  'app-unlisted': warning((name: string, mode: string) => [
    `An app needs ${name} to be listed, and in the mode ${mode} it is not.`,
    'Give that tool "pinned: true".',
  ]),
  'missing-handler': error((handler: string) => [
    `The handler ${handler} does not exist.`,
    'Run "toolc generate" to create it.',
  ]),
  'handler-without-export': error(() => [
    'The handler has no default export.',
    'Export the function with "export default".',
  ]),
  'unimplemented-handler': warning((tool: string) => [
    `The handler of ${tool} is still a stub, and answers 501.`,
    'Replace the NotImplemented error with what the tool does.',
  ]),
  'orphaned-handler': warning((extensions: string[]) => [
    `This handler has no ${listOf(extensions, 'or')} definition beside it.`,
    'Delete it, give it its definition\'s name, or start its name with "_" if it is a helper.',
  ]),
  'generated-drift': error((state: 'missing' | 'changed' | 'stale') => [
    `This generated file is ${state}.`,
    'Run "toolc generate" and commit the result.',
  ]),
};

export type DiagnosticCode = keyof typeof DIAGNOSTICS;
type FactsOf<Code extends DiagnosticCode> = Parameters<(typeof DIAGNOSTICS)[Code]['words']>;

/** Collects findings. One that is reached twice, as through a shared schema, is kept once. */
export class Findings {
  readonly #found = new Map<string, Finding>();
  /** Counts repeats too, so that a caller can tell whether a step of its own met an error. */
  errors = 0;
  /** Each report in turn, repeats included. */
  readonly log: Finding[] = [];

  report<Code extends DiagnosticCode>(code: Code, place: Place, ...facts: FactsOf<Code>): void {
    const { severity, words } = DIAGNOSTICS[code];
    const [message, hint, summary] = (words as Wording<unknown[]>)(...facts);
    this.add({ severity, code, message, hint, ...(summary && { summary }), place });
  }

  add(finding: Finding): void {
    if (finding.severity === 'error') this.errors++;
    this.log.push(finding);
    this.#found.set(JSON.stringify([finding.place, finding.message]), finding);
  }

  get all(): Finding[] {
    return [...this.#found.values()];
  }
}
