/** What a provider takes in a tool's schema. A rule that is left out refuses nothing. */
export interface Rules {
  /** The only keywords allowed. */
  keywords?: readonly string[];
  /** The only formats allowed. */
  formats?: readonly string[];
  refusedAtRoot?: readonly string[];
  rootNeedsProperties?: boolean;
  arraysNeedItems?: boolean;
  /** `true` and `false` do not stand for a property's or an item's schema, nor does an empty `enum`. */
  noBooleanSchemas?: boolean;
  /** A pattern keeps to the syntax that all engines share, with no count above this, alone or multiplied by nesting. */
  patterns?: { largestCount: number; wordBoundaries?: boolean };
  /** What a property's key must match. */
  key?: RegExp;
  refusedInEnums?: RegExp;
  /** `enum` and `const` hold no objects or arrays. */
  primitiveEnums?: boolean;
  largestMinItems?: number;
  /** Nothing stands beside `$ref`. */
  bareRefs?: boolean;
  /** Neither `type` nor `properties` stands beside `anyOf`. */
  bareUnions?: boolean;
  /** Which cycles of `$ref` are refused: all, or those that pass through no optional property. */
  refusedCycles?: 'all' | 'required';
  /** Every object is closed, and every node has `type`, `anyOf` or `$ref`. */
  strict?: boolean;
  /** Every property is required. */
  allRequired?: boolean;
  /** For one tool's schema. */
  limits?: {
    properties: number;
    /** Objects and arrays inside each other, the root included. */
    levels: number;
    enumValues: number;
    /** Of all property names, definition names and enum values. */
    characters: number;
    largeEnum: { values: number; characters: number };
  };
  /** For all the strict tools of one request together. */
  budget?: StrictLimits;
  /** The most tools in one request. */
  mostTools?: number;
}

export interface StrictLimits {
  tools: number;
  optionals: number;
  unions: number;
}
