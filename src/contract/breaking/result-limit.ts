import { DEFAULT_MAX_RESULT_CHARS } from '../../catalog/model.js';
import type { Field } from './fields.js';
import type { Note } from './rules.js';

/** For `maxResultChars`, of a project or of a tool. */
export function resultLimitChanges(
  { note }: Field<object>,
  was = DEFAULT_MAX_RESULT_CHARS,
  is = DEFAULT_MAX_RESULT_CHARS,
): Note[] {
  const message = `The most of a result that a model is given went from ${was} to ${is} characters.`;
  return was === is ? [] : [note(is < was ? 'behavior-changed' : 'setting-changed', message)];
}
