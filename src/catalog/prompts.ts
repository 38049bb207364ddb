import { fillText, type ReportProblem, type Template, Templates } from './templates.js';

/** What a report calls a prompt, where a bare name is a tool's. */
export const labelOfPrompt = (name: string): string => `prompt:${name}`;

export function promptTemplate(declared: { name: string }[], text: string, report: ReportProblem = () => {}): Template {
  const names = declared.map(({ name }) => name);
  return new Templates(names, report, false, 'prompt').prompt(text, []);
}

/** Whether the argument is the whole URI. */
export const isOpenUri = (template: Template): boolean => template.length === 1 && typeof template[0] !== 'string';

/** An argument inside a URI is encoded, so that it stays one variable's value. */
export function uriOf(template: Template, values: Record<string, string>): string {
  return fillText(template, values, isOpenUri(template) ? undefined : encodeURIComponent);
}
