import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useMemo, useRef, useState } from 'react';
import type { Path } from '../../../../base/json.js';
import { showPath } from '../../../../base/words.js';
import type { Problem } from '../../../../schema/problems.js';
import type { ToolDetail } from '../../shapes.js';
import { pretty } from '../parts.js';
import type { Draft, Entry } from './draft.js';
import { type Edit, Editing, idOf } from './editing.js';
import { type Fault, faultsAfterEdit, faultsOf, sentence } from './faults.js';
import { type Field, fieldsOf, isRow } from './field.js';
import { Faults, Fields } from './fields.js';
import { read, syntaxFault } from './read.js';
import { Shapes } from './shapes.js';
import { write } from './write.js';

interface Props {
  tool: Pick<ToolDetail, 'class' | 'input' | 'examples'>;
  /** Keeps this form's ids apart from those of another on the page. */
  scope?: string;
  heading?: string;
  intro?: ReactNode;
  draft: Draft | undefined;
  onChange(draft: Draft): void;
  /** What the server found wrong with the last call. */
  problems?: readonly Problem[];
  onRun(body: string): void;
  /** The button that submits, and what goes beside it. */
  children: ReactNode;
}

const INVALID = '[aria-invalid="true"]';
const CONTROLS = '.key, .control > :is(input, select, textarea, button)';

/** Arguments that must be one of some listed objects, or that nothing fits, are typed as JSON. */
const hasFields = ({ root: { variants } }: Shapes) =>
  variants.length > 0 && variants.every((it) => it.type === 'object');

/** The fields, unless the draft is JSON text or cannot be shown in them. */
function fieldsFor(shapes: Shapes, path: Path, { entry, text, isJson }: Draft = {}): Field | undefined {
  if (isJson || !hasFields(shapes)) return undefined;
  try {
    return fieldsOf(shapes, text === undefined ? entry : read(shapes, text), path);
  } catch {
    return undefined;
  }
}

/** A tool's arguments, as fields or as JSON text. */
export function ArgumentsEditor(props: Props) {
  const { tool, scope, heading = 'Arguments', intro, draft, onChange, problems, onRun, children } = props;
  const top = useMemo(() => (scope ? [scope] : []), [scope]);
  const source = useMemo(() => JSON.stringify(tool.input), [tool.input]);
  const shapes = useMemo(() => new Shapes(JSON.parse(source)), [source]);
  const root = useMemo(() => fieldsFor(shapes, top, draft), [shapes, top, draft]);
  const json = draft?.text ?? '{}';
  const form = useRef<HTMLFormElement>(null);
  const sent = useRef<string>(undefined);
  const [faults, setFaults] = useState<Fault[]>([]);
  const [focus, setFocus] = useState<{ id?: string }>();

  const current = () => (root ? write(root) : { text: json.trim() || '{}', faults: [] });
  function report(found: Fault[]) {
    setFaults(found);
    setFocus({});
  }
  function change(next: Draft, left: Fault[] = []) {
    setFaults(left);
    onChange(next);
  }
  function edit(field: Field, entry: Entry | undefined, { key, focus: id }: Edit = {}) {
    const changed = !entry && isRow(field) ? field.path.slice(0, -1) : field.path;
    change({ entry: field.replace(entry, key) }, faultsAfterEdit(changed, faults));
    if (id) setFocus({ id });
  }

  useEffect(() => setFaults([]), [shapes]);
  useEffect(() => {
    // After an edit, a problem's path may lead to another row.
    if (!problems?.length || sent.current !== current().text) return;
    const named = ({ path, message }: Problem) => sentence(showPath(path) || 'The arguments', message);
    report(root ? faultsOf(root, problems) : problems.map((it) => ({ path: [], message: named(it) })));
  }, [problems]);
  useEffect(() => {
    if (!focus) return;
    const holder = document.getElementById(focus.id ?? '') ?? form.current;
    (holder?.querySelector<HTMLElement>(focus.id ? CONTROLS : INVALID) ?? holder)?.focus();
  }, [focus]);

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    const { text, faults: found } = current();
    const message = root ? undefined : syntaxFault(text);
    if (message || found.length > 0) return report(message ? [{ path: [], message }] : found);
    setFaults([]);
    sent.current = text;
    onRun(text);
  }
  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      if (!event.repeat) event.currentTarget.requestSubmit();
    } else if (tool.class !== 'read' && (event.target as Element).matches('input, select')) event.preventDefault();
  }
  function showFields() {
    try {
      if (!root) change({ entry: read(shapes, current().text) });
    } catch (error) {
      report([{ path: [], message: (error as Error).message }]);
    }
  }
  function showJson() {
    const { text, faults: found } = current();
    if (found.length > 0) report(found);
    else if (root) change({ text, isJson: true });
  }

  return (
    <form ref={form} className="card" aria-label={heading} noValidate onSubmit={submit} onKeyDown={onKeyDown}>
      <div className="title">
        <h2>{heading}</h2>
        <div className="switch">
          <button type="button" aria-pressed={Boolean(root)} disabled={!hasFields(shapes)} onClick={showFields}>
            Form
          </button>
          <button type="button" aria-pressed={!root} onClick={showJson}>
            JSON
          </button>
        </div>
      </div>
      {intro}
      {root ? (
        <Editing value={{ shapes, root, faults, edit }}>
          <Fields field={root} />
        </Editing>
      ) : (
        <>
          <textarea
            className="json"
            aria-label="Arguments as JSON"
            aria-invalid={faults.length > 0 || undefined}
            aria-describedby={faults.length > 0 ? idOf(top, 'fault') : undefined}
            rows={6}
            spellCheck={false}
            value={json}
            onChange={({ target }) => change({ text: target.value, isJson: true })}
          />
          <Faults id={idOf(top, 'fault')} faults={faults} />
        </>
      )}
      <div className="actions">
        {children}
        {tool.examples.map((example, index) => (
          <button type="button" key={index} onClick={() => change({ text: pretty(example), isJson: !root })}>
            Fill in example{tool.examples.length > 1 && ` ${index + 1}`}
          </button>
        ))}
      </div>
    </form>
  );
}
