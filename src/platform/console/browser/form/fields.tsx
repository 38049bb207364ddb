// The package's index also imports Ajv, for its test helpers.
import Form from '@rjsf/core/lib/components/Form.js';
import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  FieldTemplateProps,
  ObjectFieldTemplateProps,
  RJSFSchema,
  ValidatorType,
  WidgetProps,
} from '@rjsf/utils';
import { type KeyboardEvent, useState } from 'react';
import { type FormSchema, JSON_FORMAT } from './form-schema.js';

/** The server validates. A validator here would need `eval`, and could disagree with it. */
const NO_VALIDATOR: ValidatorType = {
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  isValid: () => true,
  rawValidation: () => ({}),
};

function Field({ id, label, required, children, schema, fieldPathId }: FieldTemplateProps) {
  const { type, items, properties, format, description } = schema as FormSchema;
  const last = fieldPathId.path.at(-1);
  if (last === undefined) return children;
  const isItem = typeof last === 'number';
  const kind = format ? 'JSON' : items ? 'list' : type;
  const heading = (
    <>
      <code>{isItem ? `${fieldPathId.path.at(-2)} ${last + 1}` : label}</code>{' '}
      <small>
        {kind}
        {required && !isItem && ', required'}
      </small>
    </>
  );
  const hint = description && !isItem && (
    <small id={`${id}-hint`} className="hint">
      {description}
    </small>
  );
  return items || properties ? (
    <fieldset>
      <legend>{heading}</legend>
      {hint}
      {children}
    </fieldset>
  ) : (
    <div className="field">
      <label htmlFor={id}>{heading}</label>
      {children}
      {hint}
    </div>
  );
}

function Group({ properties }: ObjectFieldTemplateProps) {
  return <div className="group">{properties.map(({ content }) => content)}</div>;
}

function List({ items, onAddClick, fieldPathId }: ArrayFieldTemplateProps) {
  return (
    <>
      {items}
      <button type="button" className="small" onClick={onAddClick}>
        Add to {fieldPathId.path.at(-1)}
      </button>
    </>
  );
}

function Item({ children, buttonsProps, index }: ArrayFieldItemTemplateProps) {
  return (
    <div className="item">
      {children}
      <button
        type="button"
        className="small"
        aria-label={`Remove item ${index + 1}`}
        onClick={buttonsProps.onRemoveItem}
      >
        Remove
      </button>
    </div>
  );
}

/** Enter runs the tool, as it does in an input, and Shift+Enter starts a line. */
function runOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Text({ id, value, onChange, schema }: WidgetProps) {
  const { type, format, placeholder } = schema as FormSchema;
  const shared = {
    id,
    placeholder,
    value: value ?? '',
    'aria-describedby': `${id}-hint`,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value || undefined),
  };
  if (type !== 'string') return <input {...shared} autoComplete="off" />;
  return format ? (
    <textarea {...shared} className="json" rows={2} spellCheck={false} />
  ) : (
    <textarea {...shared} rows={1} onKeyDown={runOnEnter} />
  );
}

/** A boolean is one too, since a checkbox cannot be left unsaid. */
function Choice({ id, value, onChange, schema }: WidgetProps) {
  const { enum: choices = [], placeholder = 'Not set' } = schema as FormSchema;
  return (
    <select
      id={id}
      aria-describedby={`${id}-hint`}
      className={choices.includes(value) ? undefined : 'soft'}
      value={choices.indexOf(value)}
      onChange={(event) => onChange(choices[Number(event.target.value)])}
    >
      <option value={-1}>{placeholder}</option>
      {choices.map((choice, index) => (
        <option key={String(choice)} value={index}>
          {String(choice)}
        </option>
      ))}
    </select>
  );
}

const TEMPLATES = {
  FieldTemplate: Field,
  ObjectFieldTemplate: Group,
  ArrayFieldTemplate: List,
  ArrayFieldItemTemplate: Item,
};
const WIDGETS = { TextWidget: Text, [JSON_FORMAT]: Text, SelectWidget: Choice, CheckboxWidget: Choice };
const NO_DEFAULTS = {
  emptyObjectFields: 'skipDefaults',
  constAsDefaults: 'never',
  arrayMinItems: { populate: 'never' },
} as const;

/** The library keeps what is entered, so `initial` counts only at first. */
export function Fields(props: { schema: FormSchema; initial: unknown; onChange(entered: unknown): void }) {
  const [form] = useState(() => (
    <Form
      tagName="div"
      schema={props.schema as RJSFSchema}
      initialFormData={props.initial}
      onChange={({ formData }) => props.onChange(formData)}
      validator={NO_VALIDATOR}
      uiSchema={{ 'ui:submitButtonOptions': { norender: true } }}
      templates={TEMPLATES}
      widgets={WIDGETS}
      experimental_defaultFormStateBehavior={NO_DEFAULTS}
    />
  ));
  return form;
}
