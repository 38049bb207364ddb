import { fitsDouble } from '../../../../base/numbers.js';
import { isLongInteger } from '../../../../schema/long-integers.js';
import type { Fault } from './faults.js';
import type { Field } from './field.js';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** The fields as JSON text, with each number as it was typed. The text counts only if there are no faults. */
export function write(root: Field): { text: string; faults: Fault[] } {
  const faults: Fault[] = [];
  const refuse = ({ path }: Field, message: string, isOfKey?: boolean) => {
    faults.push({ path, message, isOfKey });
    return 'null';
  };

  function textOf(field: Field, indent: string): string {
    const { variant, entry, children } = field;
    if (variant.type === 'string') return JSON.stringify(entry.text ?? '');
    if (variant.type === 'choice') {
      const { choice = '' } = entry;
      return variant.choices.has(choice) ? choice : refuse(field, 'Choose a value, or remove this row.');
    }
    if (variant.type === 'number') {
      // JSON wants a digit before the point.
      const typed = (entry.text ?? '').trim().replace(/^-?(?=\.)/, (sign) => `${sign}0`);
      // Where the schema takes a long integer, it takes it as digits in a string.
      const isLong = variant.parts.some(isLongInteger) && /^-?\d+$/.test(typed) && !fitsDouble(typed);
      if (isLong) return `"${typed}"`;
      if (NUMBER.test(typed)) return typed;
      return refuse(
        field,
        typed ? 'Must be a number, written like 12, -0.5 or 1e10.' : 'Enter a number, or remove this row.',
      );
    }
    const inner = `${indent}  `;
    const names = new Set<Field['name']>();
    const lines = children
      .filter((it) => it.isSet)
      .map((child) => {
        if (names.has(child.name)) refuse(child, 'This key is given twice.', true);
        names.add(child.name);
        return `${inner}${child.role === 'item' ? '' : `${JSON.stringify(child.name)}: `}${textOf(child, inner)}`;
      });
    const [open, close] = variant.type === 'array' ? '[]' : '{}';
    return lines.length === 0 ? `${open}${close}` : `${open}\n${lines.join(',\n')}\n${indent}${close}`;
  }

  return { text: textOf(root, ''), faults };
}
