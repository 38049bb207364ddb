import { createContext, use } from 'react';
import type { Path } from '../../../../base/json.js';
import type { Entry } from './draft.js';
import type { Fault } from './faults.js';
import type { Field } from './field.js';
import type { Shapes } from './shapes.js';

export interface Edit {
  /** A row's new key. */
  key?: string;
  /** The id of what gets the focus, or of what holds that. */
  focus?: string;
}

interface Editor {
  shapes: Shapes;
  root: Field;
  faults: Fault[];
  /** Without an entry, the field is emptied or the row removed. */
  edit(field: Field, entry: Entry | undefined, more?: Edit): void;
}

export const Editing = createContext<Editor | undefined>(undefined);
export const useEditor = () => use(Editing) as Editor;

/** The id of a field's control, or of another of its parts. */
export const idOf = (path: Path, part = 'value'): string => `${part}-${encodeURIComponent(JSON.stringify(path))}`;

export function faultsAt(faults: Fault[], path: Path): Fault[] {
  return faults.filter((it) => idOf(it.path) === idOf(path));
}
