import type { JsonObject } from '../base/json.js';
import { excessProblem, findExcess } from '../base/json-text.js';
import { type Normal, normalise } from '../schema/normal-form/normalise.js';
import type { Shape } from '../schema/normal-form/shape.js';
import type { Problem } from '../schema/problems.js';
import type { Resolve } from '../schema/references.js';
import type { SchemaObject } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';
import { isAbbreviation, shownInput } from './abbreviate.js';
import { withScalarsRead } from './coerce.js';
import { Decoding, hasMarkedKey } from './decode.js';
import { DIALECTS, refusesKey } from './providers/index.js';
import { Spelling } from './spelling.js';

export type Decoded = { value: JsonObject; problems?: undefined } | { problems: Problem[] };

const mayRename = (key: string) => Object.values(DIALECTS).some((rules) => refusesKey(rules, key));

/** A tool's compiled input, with what all its dialects share. Plain calls never cause any of that to be worked out. */
export class Source {
  readonly validator: Validator;
  readonly resolve: Resolve;
  #shown: Source | undefined;
  #normal: Normal | undefined;
  #spelling: Spelling | undefined;

  /** `schema` is bundled and self-contained. */
  constructor(
    readonly schema: SchemaObject,
    options?: { exactIntegers: boolean },
  ) {
    this.validator = new Validator(schema, options);
    this.resolve = this.validator.resolve;
  }

  /** What models are shown: this, unless it is huge. */
  get shown(): Source {
    if (!this.#shown) {
      const schema = shownInput(this.schema);
      this.#shown = schema === this.schema ? this : new Source(schema);
    }
    return this.#shown;
  }

  get normal(): Normal {
    this.#normal ??= this.shown === this ? normalise(this.schema, { isAbbreviation, mayRename }) : this.shown.normal;
    return this.#normal;
  }

  get spelling(): Spelling {
    this.#spelling ??= new Spelling(this.normal.names);
    return this.#spelling;
  }

  /** A wire's root with the title and description of the source's. */
  described(root: SchemaObject): SchemaObject {
    const { title, description } = this.schema;
    return { ...root, ...(title && { title }), ...(description && { description }) };
  }

  /** Checks plain arguments. */
  check(value: JsonObject): Decoded {
    return this.validator.accepts(value) ? { value } : { problems: this.validator.problems(value) };
  }

  /** Reads arguments that are plain or in any dialect, and checks them. Problems name them as they were spelt. */
  decode(sent: JsonObject): Decoded {
    const { validator } = this;
    const isMarked = hasMarkedKey(sent);
    if (!isMarked && validator.accepts(sent)) return { value: sent };
    const decoding = new Decoding(this.normal.root, this.spelling, sent);
    if (isMarked && !decoding.hasWireKeys && validator.accepts(sent)) return { value: sent };
    const problemsOf = ({ problems, value, hasText }: Decoding): Problem[] | undefined => {
      const excess = hasText ? findExcess(value) : undefined;
      return problems.length > 0
        ? problems
        : excess
          ? [excessProblem(excess)]
          : validator.accepts(value)
            ? undefined
            : [];
    };
    if (!problemsOf(decoding)) return { value: decoding.value };

    const fits = ({ terms }: Shape, value: unknown) =>
      terms.some((term) => term.every((it) => this.shown.validator.accepts(value, it)));
    const close = new Decoding(this.normal.root, this.spelling, sent, { fits });
    const unread = problemsOf(close);
    if (!unread) return { value: close.value };
    if (unread.length > 0) return { problems: unread };
    const problems = validator.problems(close.value);
    const mended = withScalarsRead(close.value, problems);
    if (mended !== close.value && validator.accepts(mended)) return { value: mended };
    return { problems: problems.map((problem) => respelt(problem, close)) };
  }
}

function respelt(problem: Problem, decoding: Decoding): Problem {
  const path = decoding.asSpelt(problem.path);
  // The type that a missing argument would have had is not the one that its wire key takes.
  const isWireKey = problem.keyword === 'required' && path.at(-1) !== problem.path.at(-1);
  return { ...problem, path, message: isWireKey ? 'is required' : problem.message };
}
