import { use } from 'react';
import { faultsAt, idOf, useEditor } from './editing.js';
import { type Field, isRow, startOf } from './field.js';
import { Suggesting, SuggestingBox } from './suggestions.js';
import { stated } from './variant.js';
import { choiceName } from './wording.js';

interface Props {
  field: Field;
}

/** What ties a control to its field's errors and hints. */
export function useTies({ path }: Field, isKey = false) {
  const isInvalid = faultsAt(useEditor().faults, path).some((it) => Boolean(it.isOfKey) === isKey);
  return {
    id: idOf(path, isKey ? 'key' : 'value'),
    'aria-invalid': isInvalid || undefined,
    'aria-describedby': `${isInvalid ? `${idOf(path, 'fault')} ` : ''}${idOf(path, 'hint')}`,
  };
}

export function Control({ field }: Props) {
  const { edit } = useEditor();
  const canSuggest = use(Suggesting) !== undefined;
  const { variant, entry, isSet, role } = field;
  const shared = { ...useTies(field), 'aria-required': role === 'required' || undefined };
  if (variant.type === 'choice') {
    const chosen = entry.choice !== undefined && variant.choices.has(entry.choice) ? entry.choice : '';
    return (
      <select
        {...shared}
        className={chosen ? undefined : 'soft'}
        value={chosen}
        onChange={({ target }) => edit(field, { ...entry, choice: target.value || undefined })}
      >
        <option value="">{isRow(field) ? 'Choose…' : 'Not set'}</option>
        {[...variant.choices].map(([json, title]) => (
          <option key={json} value={json}>
            {title ? `${title} (${choiceName(json)})` : choiceName(json)}
          </option>
        ))}
      </select>
    );
  }
  const typing = {
    ...shared,
    value: entry.text ?? '',
    placeholder: isSet && variant.type === 'string' ? 'Empty string' : undefined,
    autoComplete: 'off',
    autoCapitalize: 'none',
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => edit(field, { ...entry, text: target.value || undefined }),
  };
  if (canSuggest) return <SuggestingBox field={field} {...typing} />;
  // A number's box is plain text: the browser's own kind drops what it cannot read, and a wheel changes it.
  return variant.type === 'number' ? <input {...typing} /> : <textarea {...typing} rows={1} />;
}

export function KeyBox({ field }: Props) {
  const { edit } = useEditor();
  return (
    <input
      {...useTies(field, true)}
      className="key"
      aria-label={`Key of ${field.title}`}
      placeholder="Key"
      autoComplete="off"
      autoCapitalize="none"
      spellCheck={false}
      value={field.name}
      onChange={({ target }) => edit(field, field.entry, { key: target.value })}
    />
  );
}

export function VariantChoice({ field }: Props) {
  const { shapes, edit } = useEditor();
  const { variants, variant, entry, title } = field;
  if (variants.length === 1) return null;
  const choose = (label: string) =>
    edit(
      field,
      startOf(
        shapes,
        variants.find((it) => it.label === label),
        entry,
      ),
    );
  return (
    <select
      className="variant"
      aria-label={`Type of ${title}`}
      value={variant.label}
      onChange={({ target }) => choose(target.value)}
    >
      {variants.map(({ label }) => (
        <option key={label} value={label}>
          {label}
        </option>
      ))}
    </select>
  );
}

const NEVER_EMPTY = ['date-time', 'date', 'time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uri', 'uuid'];
const EMPTY = {
  string: { least: 'minLength', holder: 'text', value: '' },
  array: { least: 'minItems', holder: 'items', value: [] },
  object: { least: 'minProperties', holder: 'fields', value: {} },
};

/** A blank field is left out, unless this is ticked. */
export function SendEmpty({ field }: Props) {
  const { edit } = useEditor();
  const { variant, entry, isSet, children, title } = field;
  if (variant.type === 'number' || variant.type === 'choice' || isRow(field)) return null;
  const { least, holder, value } = EMPTY[variant.type];
  const isBlank = variant.type === 'string' ? !entry.text : children.length === 0;
  const isRefused =
    stated<number>(variant, least).some((it) => it > 0) ||
    (variant.type === 'string' && stated<string>(variant, 'format').some((it) => NEVER_EMPTY.includes(it)));
  if (!isBlank || (isRefused && !isSet)) return null;
  return (
    <label className="send-empty">
      <input
        type="checkbox"
        aria-label={`Send empty ${title}`}
        checked={isSet}
        onChange={() => edit(field, { ...entry, [holder]: isSet ? undefined : value })}
      />
      Send empty
    </label>
  );
}
