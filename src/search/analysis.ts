import type { Tool } from '../catalog/model.js';
import type { Schemas } from '../schema/schema.js';
import { type Action, actionOf, isCommonVerb } from './actions.js';
import { FIELDS, type Field, fieldsOf } from './fields.js';
import type { TermCounter } from './terms.js';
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
const LENGTH_EFFECT = 0.5;

/** Of tools that match alike, the one with the shorter name is the more general. */
const PER_NAME_TERM = 0.96;
const DEPRECATED = 0.85;

const analyses = new WeakMap<Tool, Analysis>();

export function analysisOf(tool: Tool, shared: Schemas, counter: TermCounter): Analysis {
  const analysis = analyses.get(tool) ?? analyse(tool, shared, counter);
  analyses.set(tool, analysis);
  return analysis;
}

function analyse(tool: Tool, shared: Schemas, counter: TermCounter): Analysis {
  const fields = fieldsOf(tool, shared);
  for (const [field, { weight, length, hasPhrases }] of Object.entries(FIELDS)) {
    const texts = fields[field as Field].map(counter.read);
    const size = texts.reduce((sum, terms) => sum + terms.length, 0);
    const amount = weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * size) / length);
    for (const terms of texts) {
      counter.add(terms, amount);
      if (hasPhrases) counter.addPairs(terms, amount);
    }
  }
  const { terms, counts } = counter.take();

  const read = (text: string) => counter.read(text).map((term) => term.text);
  const [summary = ''] = fields.summary;
  const name = wordsOf(tool.name).flatMap(read);
  const subject = [...new Set(name)].filter((term) => !isCommonVerb(term) && !/\d|^id$/.test(term));
  const openings = [tool.title ?? '', summary].flatMap((text) => read(/\w+/.exec(text)?.[0] ?? ''));
  return {
    terms,
    weights: counts.map((count) => count / (count + SATURATION)),
    subject,
    action: actionOf(tool, [...openings, ...name], summary),
    prior: PER_NAME_TERM ** Math.min(subject.length, 8) * (tool.deprecated === undefined ? 1 : DEPRECATED),
  };
}
