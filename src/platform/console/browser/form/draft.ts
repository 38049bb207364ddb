/** What was entered at one place. It may hold more than its variant shows, which comes back with another variant. */
export interface Entry {
  /** The label of the chosen variant. */
  variant?: string;
  /** A string, or a number as it was typed. */
  text?: string;
  /** A listed value, as canonical JSON. */
  choice?: string;
  items?: Entry[];
  /** An object's listed keys. An object without this is left out. */
  fields?: Record<string, Entry | undefined>;
  /** Its other keys. */
  rows?: { key: string; value: Entry }[];
}

/** All that the form holds, as plain JSON. It outlasts a change of the schema. */
export interface Draft {
  /** The fields. */
  entry?: Entry;
  /** JSON text. While `isJson` is off, the fields are filled from it. */
  text?: string;
  isJson?: boolean;
}
