import { type Token, tokensOf } from './tokens.js';

export interface Statement {
  /** With `$1`, `$2` and so on, which both databases read. */
  text: string;
  /** The argument for each of those. A name comes again for `:name is null`, and its first place has its type. */
  parameters: string[];
  /** Without comments and closing semicolons. */
  tokens: Token[];
}

const BEFORE_A_CONDITION = /^(\(|,|and|or|not|where|when|on|having|select)$/i;

export function parseStatement(sql: string): Statement {
  const tokens = tokensOf(sql).filter(({ kind }) => kind !== 'comment');
  while (tokens.at(-1)?.text === ';') tokens.pop();
  const uses = tokens.flatMap((token, index) =>
    token.kind === 'parameter' ? { ...token, name: token.text.slice(1), isTest: isNullTest(tokens, index) } : [],
  );
  const namesOf = (isTest: boolean) => [...new Set(uses.flatMap((use) => (use.isTest === isTest ? use.name : [])))];
  const [values, tested] = [namesOf(false), namesOf(true)];

  let [text, from] = ['', 0];
  for (const { name, isTest, start, end } of uses) {
    // PostgreSQL finds no type for a parameter that it first meets in "is null", so that test gets one of its own.
    const mark = isTest ? `cast($${values.length + tested.indexOf(name) + 1} as text)` : `$${values.indexOf(name) + 1}`;
    text += `${sql.slice(from, start)}${/[\w$]/.test(sql.charAt(start - 1)) ? ' ' : ''}${mark}`;
    from = end;
  }
  return { text: text + sql.slice(from, tokens.at(-1)?.end), parameters: [...values, ...tested], tokens };
}

function isNullTest(tokens: Token[], index: number): boolean {
  const after = tokens.slice(index + 1, index + 4).map(({ text }) => `${text} `);
  return BEFORE_A_CONDITION.test(tokens[index - 1]?.text ?? '') && /^is (not )?null /i.test(after.join(''));
}
