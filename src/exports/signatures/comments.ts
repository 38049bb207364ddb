// What a signature says in words. Each function gives ever longer versions, of which the longest that has room is shown.
import { show } from '../../base/words.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../../catalog/model.js';
import { rateInWords } from '../../catalog/rate.js';
import type { SchemaObject } from '../../schema/schema.js';

const TOOL_LENGTHS = [160, 400, 2000];
const FIELD_LENGTHS = [100, 400];
/** A field's name or type says as much. */
const PLAIN_FORMAT = /^(ur[il]|int\d|float|double)/;
/** A longer limit is rarely met, and some APIs put one on every string. */
const MAX_STATED_LENGTH = 1000;

const BOUNDS = Object.entries({
  minimum: '>= #',
  exclusiveMinimum: '> #',
  maximum: '<= #',
  exclusiveMaximum: '< #',
  multipleOf: 'multiple of #',
  minLength: '>= # chars',
  maxLength: '<= # chars',
  minItems: '>= # items',
  maxItems: '<= # items',
});

export function toolComments(tool: Tool): string[] {
  const notices = [
    tool.class !== 'read' && '(write)',
    tool.confirm && `(${tool.confirm === true ? 'needs' : 'may need'} confirmation)`,
    tool.proposes && '(runs only once a person approves)',
    tool.rate && `(at most ${rateInWords(tool.rate)})`,
    tool.idempotency && `(give the script an ${IDEMPOTENCY_ARGUMENT})`,
    tool.deprecated && `(deprecated: ${excerpt(plain(tool.deprecated), 160)})`,
    tool.pick && !tool.output && `(gives only ${excerpt(tool.pick.join(', '), 400)})`,
  ];
  const text = plain(tool.description);
  return TOOL_LENGTHS.map((length) => [excerpt(text, length), ...notices].filter(Boolean).join(' '));
}

/** The first has no description, and for a result no bounds either. `nodes` are all that may apply to the field. */
export function fieldComments(nodes: SchemaObject[], description: string, isInput: boolean): string[] {
  const formats = nodes.flatMap(({ format }) => (format && !PLAIN_FORMAT.test(format) ? excerpt(format, 40) : []));
  const facts = [...new Set([...formats, ...(isInput ? nodes.flatMap(rulesOf) : [])])].slice(0, 8).join(', ');
  const text = plain(description);
  const described = (length: number) => excerpt(text, length) + (facts && ` (${facts})`);
  return [facts, ...(text ? FIELD_LENGTHS.map(described) : [])];
}

function rulesOf(node: SchemaObject): string[] {
  const isStated = (keyword: string, bound: unknown) =>
    typeof bound === 'number' && (!/Length|Items/.test(keyword) || (bound > 0 && bound <= MAX_STATED_LENGTH));
  return [
    ...BOUNDS.filter(([it]) => isStated(it, node[it])).map(([it, words]) => words.replace('#', `${node[it]}`)),
    node.pattern !== undefined && `pattern ${excerpt(node.pattern, 120)}`,
    node.uniqueItems === true && 'unique',
    node.default !== undefined && `default ${show(node.default)}`,
    node.deprecated === true && 'deprecated',
  ].filter((it) => it !== false);
}

/** One line, with Markdown's links as their text. */
function plain(text: string): string {
  return text
    .slice(0, 4000)
    .replace(/\[([^[\]]*)\]\([^()\s]*\)/g, '$1')
    .replace(/([^\s.:,;!?])\n\n/g, '$1. ')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Whole sentences where one fits, and a mark if there is more. */
function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  const end = text.lastIndexOf('. ', length);
  return `${text.slice(0, end > length / 8 ? end : length).replace(/[\ud800-\udbff]$/, '')}…`;
}
