import { Kind, type OperationDefinitionNode, parse } from 'graphql/language/index.js';
import { listOf } from '../../base/words.js';
import type { MethodCheck } from '../check-context.js';
import { parseFields } from '../parameters.js';
import type { GraphqlConfig } from './config.js';

export const check: MethodCheck<GraphqlConfig> = ({ endpoint, query, variables, headers }, context) => {
  const { templates, toolClass } = context;
  const { report } = templates;
  context.needsEndpoint(endpoint);
  parseFields(headers, 'header', ['headers'], templates);
  let operations: OperationDefinitionNode[];
  try {
    operations = parse(query, { noLocation: true }).definitions.filter((it) => it.kind === Kind.OPERATION_DEFINITION);
  } catch (error) {
    return report(
      ['query'],
      (error as Error).message,
      'Arguments reach a query as variables, such as $id, and not as {id}.',
    );
  }
  const [operation, ...more] = operations;
  if (!operation || more.length > 0 || operation.operation === 'subscription')
    return report(['query'], 'The document must hold one query or mutation.', 'Give each operation a tool of its own.');
  if (operation.operation === 'mutation' && toolClass === 'read')
    report(['query'], 'A read tool is retried and not audited, so it cannot be a mutation.', 'Make the tool a write.');

  const declared = (operation.variableDefinitions ?? []).map((it) => ({
    name: it.variable.name.value,
    isNeeded: it.type.kind === Kind.NON_NULL_TYPE && !it.defaultValue,
  }));
  if (variables) templates.json(variables, ['variables']);
  const given = variables ? Object.keys(variables) : templates.names;
  if (!variables) for (const { name } of declared) templates.used.add(name);
  const missing = declared
    .filter(({ name, isNeeded }) => isNeeded && !given.includes(name))
    .map(({ name }) => `$${name}`);
  if (missing.length > 0)
    report(
      ['query'],
      `Nothing gives the query ${listOf(missing, 'and')}.`,
      'Add an argument of that name, or map one under "variables".',
    );
  for (const name of variables ? given.filter((it) => !declared.some((variable) => variable.name === it)) : [])
    report(['variables', name], `The query has no $${name}.`, 'Declare it in the query, or remove it.');
  context.mustUse();
};

export function refuseDataPath({ query }: GraphqlConfig, key: string): [string, string] | undefined {
  if (query.split(/\W+/).includes(key)) return undefined;
  return [
    'The path starts with a field that the query does not select.',
    'Start it inside "data", at a field of the query.',
  ];
}
