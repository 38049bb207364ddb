import { Markdown } from '../markdown.js';
import { Control, KeyBox, SendEmpty, useTies, VariantChoice } from './controls.js';
import { faultsAt, idOf, useEditor } from './editing.js';
import type { Fault } from './faults.js';
import { type Field, isRow, startOf, withRow } from './field.js';
import { membersOf } from './members.js';
import { stated } from './variant.js';
import { factsOf } from './wording.js';

interface Props {
  field: Field;
}

/** After a click the rows move, and the second of a double click may land on another's button. */
const once = (act: () => void) => (event: { detail: number }) => event.detail < 2 && act();

export function Fields({ field }: Props) {
  const { variants, children, next, path } = field;
  const { faults } = useEditor();
  return (
    <fieldset {...useTies(field)} className="arguments" aria-label="Fields" tabIndex={-1}>
      {variants.length > 1 && (
        <div className="head">
          <small>These arguments have several forms:</small>
          <VariantChoice field={field} />
        </div>
      )}
      <Faults id={idOf(path, 'fault')} faults={faultsAt(faults, path)} />
      <Hints field={field} />
      {children.length === 0 && !next && <p className="soft">There is nothing to fill in.</p>}
      <Members field={field} />
    </fieldset>
  );
}

export function Faults({ id, faults }: { id: string; faults: Fault[] }) {
  if (faults.length === 0) return null;
  return (
    <p id={id} className="fault" role="alert">
      {[...new Set(faults.map((it) => it.message))].join('\n')}
    </p>
  );
}

function Hints({ field: { path, role, shape, variant } }: Props) {
  const [description] =
    role === 'root' ? [] : stated<string>(variant.type === 'choice' ? shape : variant, 'description');
  const facts = factsOf(shape, variant);
  return (
    <div id={idOf(path, 'hint')} className="hint">
      {facts.length > 0 && <span className="bounds">{facts.join(' · ')} </span>}
      {description && <Markdown text={description} />}
    </div>
  );
}

function Name({ field: { title, role, variant, variants } }: Props) {
  const notes = [variants.length === 1 && variant.label, role === 'required' && 'required'];
  return (
    <>
      <code>{title || '""'}</code> <small>{notes.filter(Boolean).join(', ')}</small>
    </>
  );
}

function Scalar({ field }: Props) {
  const { path } = field;
  const { faults } = useEditor();
  return (
    <div className="field" id={idOf(path, 'field')}>
      <div className="head">
        <label htmlFor={idOf(path)}>
          <Name field={field} />
        </label>
        <VariantChoice field={field} />
      </div>
      <div className="control">
        {field.role === 'row' && <KeyBox field={field} />}
        <Control field={field} />
        {isRow(field) ? <Remove field={field} /> : <SendEmpty field={field} />}
      </div>
      <Faults id={idOf(path, 'fault')} faults={faultsAt(faults, path)} />
      <Hints field={field} />
    </div>
  );
}

/** A list or an object. One with listed keys stays closed until it is added, so a schema may be endless. */
function Group({ field }: Props) {
  const { shapes, faults, edit } = useEditor();
  const { path, title, variant, entry, isSet, children } = field;
  const hasListedKeys = variant.type === 'object' && membersOf(shapes, variant).listed.size > 0;
  const isOpen = children.length > 0;
  const isEmpty = isSet && children.every((it) => !it.isSet) && (hasListedKeys || isRow(field));
  return (
    <div className={isOpen ? 'field open' : 'field'} id={idOf(path, 'field')}>
      <fieldset {...useTies(field)} aria-labelledby={idOf(path, 'name')} tabIndex={-1}>
        <div className="head">
          <span id={idOf(path, 'name')}>
            <Name field={field} />
          </span>
          <VariantChoice field={field} />
          {isEmpty && <small>sent as {variant.type === 'array' ? '[]' : '{}'}</small>}
          {(isRow(field) || (isSet && hasListedKeys && field.role === 'optional')) && <Remove field={field} />}
        </div>
        {field.role === 'row' && <KeyBox field={field} />}
        {isOpen && <Faults id={idOf(path, 'fault')} faults={faultsAt(faults, path)} />}
        {isOpen && <Hints field={field} />}
        {hasListedKeys && !isSet ? (
          <div className="control">
            <button
              type="button"
              id={idOf(path, 'add')}
              className="small"
              onClick={once(() => edit(field, startOf(shapes, variant, entry), { focus: idOf(path, 'members') }))}
            >
              Add {title}
            </button>
          </div>
        ) : (
          <Members field={field} />
        )}
        {!isOpen && <Faults id={idOf(path, 'fault')} faults={faultsAt(faults, path)} />}
        {!isOpen && <Hints field={field} />}
      </fieldset>
    </div>
  );
}

function Members({ field }: Props) {
  const { shapes, edit } = useEditor();
  const { path, title, role, variant, children, next } = field;
  const rows = children.filter(isRow);
  const isList = variant.type === 'array';
  const show = (child: Field) => {
    const Shown = ['array', 'object'].includes(child.variant.type) ? Group : Scalar;
    return <Shown key={idOf(child.path)} field={child} />;
  };
  return (
    <div id={idOf(path, 'members')}>
      {children.length > rows.length && <div className="group">{children.filter((it) => !isRow(it)).map(show)}</div>}
      {rows.length > 0 && <div className="group entries">{rows.map(show)}</div>}
      <div className="control">
        {next && (
          <button
            type="button"
            id={idOf(path, 'add')}
            className={children.length > rows.length ? 'link' : 'small'}
            onClick={once(() => edit(field, withRow(shapes, field), { focus: idOf([...path, rows.length], 'field') }))}
          >
            Add {isList ? 'item' : 'key'} to {title}
          </button>
        )}
        {role !== 'root' && <SendEmpty field={field} />}
      </div>
    </div>
  );
}

function Remove({ field }: Props) {
  const { edit } = useEditor();
  const focus = idOf(isRow(field) ? field.path.slice(0, -1) : field.path, 'add');
  return (
    <button
      type="button"
      className="small remove"
      aria-label={`Remove ${field.title}`}
      onClick={once(() => edit(field, isRow(field) ? undefined : { variant: field.variant.label }, { focus }))}
    >
      Remove
    </button>
  );
}
