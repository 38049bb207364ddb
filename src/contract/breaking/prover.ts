import type { Reading } from '../../schema/normal-form/readings.js';
import type { Kind, Term } from '../../schema/normal-form/shape.js';
import type { Schema } from '../../schema/schema.js';
import type { Sampler } from '../samples/sampler.js';
import type { Gap, GapKind } from './gap.js';

/** Values of one kind, in one reading of the schema that is to be included. */
export interface Case {
  reading: Reading;
  kind: Kind;
}

/** What the comparisons of objects, arrays and unions need of the proof that they are part of. */
export interface Prover {
  readonly inner: Sampler;
  readonly outer: Sampler;
  same(inner: Schema | undefined, outer: Schema | undefined): boolean;
  ofTerms(terms: readonly Term[], schema: Schema | undefined): Gap[];
  ofCase(subject: Case, schema: Schema | undefined): Gap[];
  gap(subject: Case, demanding: Schema, kind: GapKind, demand: string): Gap;
}
