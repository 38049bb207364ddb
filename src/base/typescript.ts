// The one place where text from a definition enters TypeScript source.
import { posix } from 'node:path';

/** A JSON value as an expression or a literal type. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

export function stringLiteral(text: string): string {
  return /^[\w./:@ -]*$/.test(text) ? `'${text}'` : literal(text);
}

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : stringLiteral(name);
}

/** Text that can neither end a comment nor be read as a directive such as a JSDoc tag or a `ts-` pragma. */
export function commentText(text: string): string {
  return text
    .trim()
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '\\@');
}

/** `lines` are already safe, as `commentText` leaves them. */
export function docComment(lines: readonly string[], indent = ''): string {
  if (lines.length === 1) return `${indent}/** ${lines[0]} */`;
  return ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'].map((line) => indent + line).join('\n');
}

export function typeName(name: string): string {
  const words = name.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return words.join('').replace(/^(?![A-Z])/, '_');
}

const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public
  return static super switch this throw true try typeof undefined var void while with yield exports require`.split(
    /\s+/,
  ),
);

export function functionName(name: string): string {
  const camel = typeName(name).replace(/^./, (first) => first.toLowerCase());
  return RESERVED.has(camel) ? `${camel}Tool` : camel;
}

/** How the file `from` imports the TypeScript file `to`. Both are paths from the project's root. */
export function importPath(from: string, to: string): string {
  const path = posix.relative(posix.dirname(from), to).replace(/\.ts$/, '.js');
  return path.startsWith('../') ? path : `./${path}`;
}
