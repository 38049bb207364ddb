import {
  buildASTSchema,
  buildClientSchema,
  GraphQLError,
  type GraphQLSchema,
  getIntrospectionQuery,
  type IntrospectionQuery,
  isTypeDefinitionNode,
  Kind,
  Lexer,
  parse,
  Source,
  TokenKind,
  validateSchema,
} from 'graphql';
import { valueAt } from '../../../base/json.js';
import { SetupError } from '../../../base/setup-error.js';
import { show } from '../../../base/words.js';
import type { ImportContext } from '../../../importers/imported.js';

const MAX_SDL_DEPTH = 100;

/** A URL is a running endpoint, unless it ends like a file. */
export function isEndpoint({ source, isUrl }: ImportContext): boolean {
  return isUrl && !/\.(graphqls?|gql|sdl|json)([?#]|$)/i.test(source);
}

export async function readSchema(context: ImportContext): Promise<GraphQLSchema> {
  const { source } = context;
  const post = isEndpoint(context)
    ? { json: { query: getIntrospectionQuery() }, headers: { accept: 'application/json' } }
    : undefined;
  const text = await context.readText(source, post);
  try {
    const schema = /^\s*\{/.test(text) ? fromIntrospection(context.parse(text, source)) : fromSdl(text);
    // Servers run with lesser flaws, and tools can be made in spite of them.
    const misplaced = validateSchema(schema).find(({ message }) => /must be (Input|Output) Type/.test(message));
    if (misplaced) throw misplaced;
    return schema;
  } catch (error) {
    if (error instanceof SetupError) throw error;
    const line = error instanceof GraphQLError ? error.locations?.[0]?.line : undefined;
    throw new SetupError(`${source}${line ? `:${line}` : ''} gives no GraphQL schema. ${(error as Error).message}`);
  }
}

function fromSdl(text: string): GraphQLSchema {
  checkDepth(new Source(text));
  const document = parse(text);
  const defined = new Set(document.definitions.filter(isTypeDefinitionNode).map(({ name }) => name.value));
  // One service of a federation extends types, such as Query, that only the others define.
  const definitions = document.definitions.map((it) => {
    if (it.kind !== Kind.OBJECT_TYPE_EXTENSION || defined.has(it.name.value)) return it;
    defined.add(it.name.value);
    return { ...it, kind: Kind.OBJECT_TYPE_DEFINITION } as const;
  });
  // A schema may use directives that only its server declares.
  return buildASTSchema({ ...document, definitions }, { assumeValidSDL: true });
}

/** The library's parser recurs without a bound. */
function checkDepth(source: Source): void {
  const lexer = new Lexer(source);
  for (let depth = 0; lexer.advance().kind !== TokenKind.EOF; ) {
    const { kind, start } = lexer.token;
    if (kind === TokenKind.BRACKET_L || kind === TokenKind.BRACE_L) depth++;
    if (kind === TokenKind.BRACKET_R || kind === TokenKind.BRACE_R) depth--;
    if (depth > MAX_SDL_DEPTH)
      throw new GraphQLError(`It is nested deeper than ${MAX_SDL_DEPTH} levels.`, { source, positions: [start] });
  }
}

function fromIntrospection(answer: unknown): GraphQLSchema {
  const result = valueAt(answer, ['data']) ?? answer;
  if (valueAt(result, ['__schema'])) return buildClientSchema(result as IntrospectionQuery);
  const refusal = valueAt(answer, ['errors', 0, 'message']);
  throw new Error(refusal ? `Introspection was refused: ${show(refusal)}.` : 'It is JSON without "__schema".');
}
