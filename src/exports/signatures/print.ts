import { commentText, propertyKey, stringLiteral, typeName } from '../../base/typescript.js';
import { claimName, count } from '../../base/words.js';
import { type Comment, LITERALS_A_TURN, type Plan, type Signature } from './plan.js';
import { type Compound, OMITTED, type Type } from './types.js';

const MAX_NAME = 60;
/** Declared only where they are used. */
const ALIASES = new Map([
  ['integer', 'type integer = number;'],
  [OMITTED, `type ${OMITTED} = any; // Left out for lack of room.`],
]);

/** Writes what the first `steps` of a plan show. */
export class Printer {
  readonly #names = new Map<Compound, string>();
  readonly #taken = new Set([OMITTED, 'Promise']);
  readonly #seen = new Set<Compound>();
  readonly #keywords = new Set<string>();

  constructor(
    private readonly plan: Plan,
    private readonly steps: number,
  ) {}

  print(tools: number): string {
    const signatures = this.plan.signatures.filter(this.#isShown);
    for (const { input, output } of signatures) for (const type of [input, output]) this.#name(type);
    const lines = [
      'declare const tools: {',
      ...signatures.map((it) => this.#signature(it)),
      ...(signatures.length < tools ? [`// No room for ${count(tools - signatures.length, 'more tool')}.`] : []),
      '};',
      ...[...this.#names].map(([compound, name]) => `type ${name} = ${this.#body(compound)};`),
    ];
    return [...lines, ...[...ALIASES].flatMap(([name, line]) => (this.#keywords.has(name) ? line : []))].join('\n');
  }

  readonly #isShown = <It extends { step: number }>(it: It | undefined): it is It =>
    it !== undefined && it.step < this.steps;

  #fieldsOf({ fields }: Compound) {
    return fields.map((field) => this.plan.fields.get(field)).filter(this.#isShown);
  }

  /** Names each compound that is reached twice, as one that holds itself is. */
  #name({ compounds }: Type): void {
    for (const compound of compounds) {
      const fields = this.#fieldsOf(compound);
      if (this.#names.has(compound) || (fields.length === 0 && compound.fields.length > 0)) continue;
      if (this.#seen.has(compound) && !isSimple(compound)) {
        this.#names.set(compound, claimName(typeName(compound.name).slice(0, MAX_NAME), this.#taken));
        continue;
      }
      this.#seen.add(compound);
      for (const { type } of [...fields, ...compound.positions]) this.#name(type);
      if (compound.rest) this.#name(compound.rest);
    }
  }

  #signature({ name, input, output, comments }: Signature): string {
    // Unquoted, `new` would declare a constructor.
    const key = name === 'new' ? stringLiteral(name) : propertyKey(name);
    return `${comment(this.#longest(comments), '\n')}${key}(args: ${this.#type(input)}): Promise<${this.#type(output)}>;`;
  }

  #longest(comments: Comment[]): string | undefined {
    return comments.findLast(this.#isShown)?.text;
  }

  #type(type: Type, isOperand = false): string {
    const pages = 1 + (this.plan.literals.get(type) ?? []).filter((step) => step < this.steps).length;
    const literals = type.literals.slice(0, pages * LITERALS_A_TURN);
    const members = new Set([
      ...literals,
      ...(literals.length < type.literals.length ? [OMITTED] : []),
      ...type.compounds.map((it) => this.#names.get(it) ?? this.#body(it)),
      ...type.keywords,
    ]);
    for (const name of ALIASES.keys()) if (members.has(name)) this.#keywords.add(name);
    const union = [...members].join(' | ') || 'never';
    return isOperand && members.size > 1 ? `(${union})` : union;
  }

  #body(compound: Compound): string {
    return compound.kind === 'array' ? this.#array(compound) : this.#object(compound);
  }

  #array({ positions, rest }: Compound): string {
    const list = rest && `${this.#type(rest, true)}[]`;
    if (list && positions.length === 0) return list;
    const items = positions.map(({ type, isRequired }) => `${this.#type(type, true)}${isRequired ? '' : '?'}`);
    return `[${[...items, ...(list ? [`...${list}`] : [])].join(', ')}]`;
  }

  #object(compound: Compound): string {
    const { fields, rest, note } = compound;
    const members = this.#fieldsOf(compound).map(({ field, type, comments }) => {
      const key = `${propertyKey(field.key)}${field.isRequired ? '' : '?'}`;
      return `${comment(this.#longest(comments))}${key}: ${this.#type(type)}`;
    });
    if (members.length < fields.length) {
      if (members.length === 0) return OMITTED;
      this.#keywords.add(OMITTED);
      members.push(`[more: string]: ${OMITTED}`);
    } else if (rest) {
      // TypeScript holds the listed keys to an index signature too.
      const others = new Set([this.#type(rest), ...(fields.length > 0 ? ['unknown'] : [])]);
      members.push(`[key: string]: ${[...others].join(' | ')}`);
    }
    return members.length > 0 ? `{ ${comment(note)}${members.join('; ')} }` : '{}';
  }
}

/** A list or map that holds no other is shorter than a name for it, and cannot hold itself but through an object. */
function isSimple({ fields, positions, rest }: Compound): boolean {
  return fields.length + positions.length === 0 && (rest?.compounds ?? []).every((it) => it.fields.length > 0);
}

function comment(text: string | undefined, after = ' '): string {
  return text ? `/** ${commentText(text)} */${after}` : '';
}
