// The library's `compile` copies each schema and walks it some twenty times before these last two steps. They are not in
// its documented interface, so its version is pinned.
import { DEFAULT_OPTIONS } from 'json-schema-to-typescript';
import { generateType } from 'json-schema-to-typescript/dist/src/generator.js';
import { optimize } from 'json-schema-to-typescript/dist/src/optimizer.js';
import type { AST } from 'json-schema-to-typescript/dist/src/types/AST.js';
import { docComment } from '../../base/typescript.js';
import { member } from './type-of.js';

/** The type is printed as the property of an interface, which keeps its name exactly as it was chosen. */
export function declaration(name: string, type: AST): string {
  const holder: AST = { type: 'INTERFACE', params: [member(name, type, true)], superTypes: [] };
  return layOut(generateType(optimize(holder, DEFAULT_OPTIONS), DEFAULT_OPTIONS).split('\n').slice(1, -1));
}

/** Indents the library's unformatted lines, and makes the outermost property a declaration. Prettier triples the time. */
function layOut(lines: string[]): string {
  let text = '';
  let depth = 0;
  let comment: string[] | undefined;
  for (const line of lines) {
    if (comment && line === ' */') {
      text += `${docComment(comment, '  '.repeat(depth))}\n`;
      comment = undefined;
    } else if (comment) comment.push(line.slice(3));
    else if (line === '/**') comment = [];
    else if (line !== '') {
      const isFirst = depth === 0;
      if (line.startsWith('}')) depth--;
      const member = line.replace(/^([\w$]+\??: )\(([^()]*)\)$/, '$1$2');
      text += '  '.repeat(depth) + (isFirst ? `export type ${member.replace(': ', ' = ')}` : member);
      if (line.endsWith('{')) depth++;
      text += line.endsWith('{') ? '\n' : depth === 0 ? ';\n\n' : ';\n';
    }
  }
  return text;
}
