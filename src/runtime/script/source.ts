// The forms in which models send a script. Each change keeps the lines where they are, for the errors that name one.
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import type { Thrown } from './messages.js';
import { FILE } from './prelude.js';

const MARKDOWN_FENCE = /^(\s*)```\w*([\s\S]*)```\s*$/;
const EXPORT = /^(\s*)export default /;
/** As in a file that defines `main` and ends by calling it. */
const LAST_CALL = /([;}]\s*\n)((?:await )?\w+\(\);?)$/;

/** The script as an async function. One expression, such as a call or a function, is that function's result. */
export function compileScript(context: QuickJSContext, code: string): { script: QuickJSHandle } | Thrown {
  const source = code.replace(MARKDOWN_FENCE, '$1$2').replace(EXPORT, '$1').trimEnd();
  const errors: Required<Pick<Thrown, 'thrown' | 'line'>>[] = [];
  for (const body of [`return (${source.replace(/;$/, '')}\n)`, source.replace(LAST_CALL, '$1return $2')]) {
    const compiled = context.evalCode(`(async function () {${body}\n})`, FILE, { type: 'global' });
    if (!compiled.error) return { script: compiled.value };
    const { name, message, lineNumber = 1 } = context.dump(compiled.error) ?? {};
    errors.unshift({ thrown: `${name}: ${message}`, line: Math.min(lineNumber, source.split('\n').length) });
  }
  // The reading that got further is the one that was meant.
  return { ...errors.reduce((meant, it) => (it.line > meant.line ? it : meant)), kind: 'syntax' };
}
