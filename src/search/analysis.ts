import type { Tool } from '../catalog/model.js';
import type { Schemas } from '../schema/schema.js';
import { type Action, actionOf, isCommonVerb } from './actions.js';
import { FIELDS, type Field, fieldsOf } from './fields.js';
import type { TermReader } from './terms.js';
import { wordsOf } from './words.js';

/** What a search needs of one tool. It depends on no other tool, so every index that has the tool can share it. */
export interface Analysis {
  /** Stems, and pairs of neighbouring stems with a space between them. */
  terms: string[];
  /** How much the tool is about each of its terms, below 1. */
  weights: Float32Array;
  /** The terms of its name that say what it is about. */
  subject: string[];
  action: Action;
  /** What its score is multiplied by, whatever the query. */
  prior: number;
}

// BM25's k1 and b.
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.6;

/** Of tools that match alike, the one with the shorter name is the more general. */
const PER_NAME_TERM = 0.96;
const DEPRECATED = 0.85;

const analyses = new WeakMap<Tool, Analysis>();

export function analysisOf(tool: Tool, shared: Schemas, read: TermReader): Analysis {
  const analysis = analyses.get(tool) ?? analyse(tool, shared, read);
  analyses.set(tool, analysis);
  return analysis;
}

function analyse(tool: Tool, shared: Schemas, read: TermReader): Analysis {
  const fields = fieldsOf(tool, shared);
  const counts = new Map<string, number>();
  const add = (term: string, amount: number) => counts.set(term, (counts.get(term) ?? 0) + amount);
  for (const [field, { weight, length, hasPhrases }] of Object.entries(FIELDS)) {
    const texts = fields[field as Field].map(read);
    const size = texts.reduce((sum, terms) => sum + terms.length, 0);
    const amount = weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * size) / length);
    for (const terms of texts) {
      for (const term of terms) add(term, amount);
      if (hasPhrases) for (let at = 1; at < terms.length; at++) add(`${terms[at - 1]} ${terms[at]}`, amount);
    }
  }
  const weights = new Float32Array(counts.size);
  let at = 0;
  for (const count of counts.values()) weights[at++] = count / (count + SATURATION);

  const [summary = ''] = fields.summary;
  const name = wordsOf(tool.name).flatMap((word) => read(word));
  const subject = [...new Set(name)].filter((term) => !isCommonVerb(term) && !/\d/.test(term));
  const openings = [tool.title ?? '', summary].flatMap((text) => read(/\w+/.exec(text)?.[0] ?? ''));
  return {
    terms: [...counts.keys()],
    weights,
    subject,
    action: actionOf(tool, [...openings, ...name], summary),
    prior: PER_NAME_TERM ** Math.min(subject.length, 8) * (tool.deprecated === undefined ? 1 : DEPRECATED),
  };
}
