import { readFileSync } from 'node:fs';
import Handlebars from 'handlebars';
import { commentText, docComment, functionName, propertyKey, stringLiteral } from '../../base/typescript.js';

const TEMPLATES = new URL('../../../templates/', import.meta.url);

const handlebars = Handlebars.create();
// Nothing is escaped for HTML: every value from a definition passes through the helper for its place in the source.
handlebars.registerHelper({
  string: (text: string) => stringLiteral(text),
  key: (name: string) => propertyKey(name),
  identifier: (name: string) => functionName(name),
  comment: (text: string) => docComment(commentText(text).split('\n')),
  json: (value: unknown) => JSON.stringify(value),
});

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** Fills `templates/<name>.hbs`. */
export function render(name: string, values: object): string {
  const template =
    compiled.get(name) ??
    handlebars.compile(readFileSync(new URL(`${name}.hbs`, TEMPLATES), 'utf8'), {
      noEscape: true,
      preventIndent: true,
    });
  compiled.set(name, template);
  return template(values);
}
