import {
  buildClientSchema,
  buildSchema,
  GraphQLError,
  type GraphQLSchema,
  getIntrospectionQuery,
  type IntrospectionQuery,
} from 'graphql';
import { valueAt } from '../../catalog/json.js';
import { SetupError } from '../../catalog/setup-error.js';
import { show } from '../../catalog/words.js';
import type { ImportContext } from '../imported.js';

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
    // A schema may use directives that only its server declares.
    return /^\s*\{/.test(text) ? fromIntrospection(JSON.parse(text)) : buildSchema(text, { assumeValidSDL: true });
  } catch (error) {
    const line = error instanceof GraphQLError ? error.locations?.[0]?.line : undefined;
    throw new SetupError(`${source}${line ? `:${line}` : ''} gives no GraphQL schema. ${(error as Error).message}`);
  }
}

function fromIntrospection(answer: unknown): GraphQLSchema {
  const result = valueAt(answer, ['data']) ?? answer;
  if (valueAt(result, ['__schema'])) return buildClientSchema(result as IntrospectionQuery);
  const refusal = valueAt(answer, ['errors', 0, 'message']);
  throw new Error(refusal ? `Introspection was refused: ${show(refusal)}.` : 'It is JSON without "__schema".');
}
