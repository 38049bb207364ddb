import { createContext, type InputHTMLAttributes, use, useEffect, useState } from 'react';
import { idOf, useEditor } from './editing.js';
import type { Field } from './field.js';

/** A pause in typing, so that each key is not a request. */
const PAUSE_MS = 150;

/** Gives values for an argument, from what has been typed in it and in the others. */
type Suggest = (argument: { name: string; value: string }, filled: Record<string, string>) => Promise<string[]>;

export const Suggesting = createContext<Suggest | undefined>(undefined);

/** A text box with the server's suggestions. They are only a help, so a failure to get them is not shown. */
export function SuggestingBox({ field, ...props }: { field: Field } & InputHTMLAttributes<HTMLInputElement>) {
  const suggest = use(Suggesting) as Suggest;
  const { root } = useEditor();
  const [hasFocus, setFocus] = useState(false);
  const [values, setValues] = useState<string[]>([]);
  useEffect(() => {
    if (!hasFocus) return;
    const others = root.children.filter((it) => it.isSet && it.name !== field.name);
    const filled = Object.fromEntries(others.map(({ name, entry }) => [name, entry.text ?? '']));
    let isLatest = true;
    const timer = setTimeout(async () => {
      const found = await suggest({ name: String(field.name), value: field.entry.text ?? '' }, filled).catch(() => []);
      if (isLatest) setValues(found);
    }, PAUSE_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [hasFocus, root, field, suggest]);
  const list = idOf(field.path, 'suggestions');
  return (
    <>
      <input {...props} list={list} onFocus={() => setFocus(true)} onBlur={() => setFocus(false)} />
      <datalist id={list}>
        {values.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}
