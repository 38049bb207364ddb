import { html } from 'hono/html';
import { canonicalJson, type Path } from '../../../base/json.js';
import { showPath } from '../../../base/words.js';
import type { Problem } from '../../../schema/problems.js';
import { type Html, visible } from '../html.js';
import { type Field, textOf } from './fields.js';

const overlap = (a: Path, b: Path) => a.length <= b.length && a.every((key, index) => key === b[index]);
const sentence = ({ path, message }: Problem) => visible(`${showPath(path) || 'The arguments'} ${message}.`);

/** The fields with what was `typed` in them. Each problem is at its field, and the first of those has the focus. */
export function editor(fields: Field[], typed: URLSearchParams | undefined, problems: readonly Problem[]): Html {
  const texts = new Map(typed);
  const placeOf = (problem: Problem) => fields.find(({ path }) => overlap(path, problem.path));
  const placed = problems.map((problem) => ({ problem, field: placeOf(problem) }));
  const first = fields.find((field) => placed.some((it) => it.field === field));
  const errorsAt = (field?: Field) => placed.filter((it) => it.field === field).map((it) => sentence(it.problem));
  const rows = fields.map((field, index) => row(field, `field-${index}`, texts, errorsAt(field), field === first));
  const alert =
    problems.length > 0 &&
    html`<p class="error" role="alert">Nothing was approved: the edit needs a correction. ${errorsAt().join(' ')}</p>`;
  // Enter presses a form's first button, so that one does nothing.
  return html`<button disabled hidden></button>${alert}${rows}`;
}

function row(field: Field, id: string, texts: Map<string, string>, errors: string[], hasFocus: boolean): Html {
  const { emptyName } = field;
  const text = texts.get(field.name) ?? textOf(field);
  const hints = [
    field.description,
    field.default !== undefined && `If it is left out, it is ${JSON.stringify(field.default)}.`,
    field.kind === 'lines' && 'One on each line.',
    field.kind === 'json' && 'Written as JSON.',
    visible(text.replaceAll('\r', '')) !== text.replaceAll('\r', '') && 'It holds characters that cannot be seen here.',
  ];
  const attributes = html`id="${id}" name="${field.name}" aria-describedby="${id}-hint ${id}-error" aria-invalid="${String(errors.length > 0)}" ${hasFocus && 'autofocus'}`;
  return html`
    <div class="field">
      <label for="${id}"><code>${visible(showPath(field.path))}</code></label> ${!field.isRequired && html`<span class="badge">Optional</span>`}
      <small id="${id}-hint">${hints.filter(Boolean).join(' ')}</small>
      ${control(field, attributes, text)}
      <small id="${id}-error" class="problem">${errors.join(' ')}</small>
      ${emptyName && html`<label class="tick"><input type="checkbox" name="${emptyName}" ${texts.has(emptyName) && 'checked'}> If the box is empty, send an empty text</label>`}
    </div>`;
}

function control(field: Field, attributes: Html, text: string): Html {
  if (field.kind === 'number') return html`<input ${attributes} value="${text}" autocomplete="off">`;
  // A browser drops the first line break of a textarea.
  if (field.kind !== 'choice')
    return html`<textarea ${attributes} class="${field.kind}" dir="auto" rows="3">\n${text}</textarea>`;
  const choices = new Map([...field.choices, field.value].map((it) => [canonicalJson(it), it]));
  const options = [...new Set([...choices.values(), ...(field.isRequired ? [] : [undefined])])].map((value) => {
    const written = textOf({ ...field, value });
    const label = value === undefined ? 'Left out' : typeof value === 'string' ? value : written;
    return html`<option value="${written}" ${written === text && 'selected'}>${visible(label)}</option>`;
  });
  return html`<select ${attributes}>${options}</select>`;
}
