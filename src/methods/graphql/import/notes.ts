// What a schema says, or leaves unsaid, that a tool cannot follow.
import {
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isInputObjectType,
} from 'graphql';
import { listOf } from '../../../base/words.js';
import { type Field, openPageSize, PAGE_SIZE } from './fields.js';
import type { Omission } from './selection.js';

const OMISSIONS: Record<Omission, string> = {
  arguments: 'Nested fields that are paged or need arguments are not selected. Add those that you need to "query".',
  secret: 'Fields that are named like secrets are not selected.',
  size: 'The result has more fields than one call should ask for, so the most useful are selected. See "query".',
};
const UPLOAD = /^(File)?Upload$/;
const GUARD = /^(auth|aws_(api_key|iam|oidc|auth|cognito)|(is|requires?)_?auth|(has|requires?)_?(scope|role|perm))/i;

export function operationNotes(field: Field, owner: GraphQLObjectType, omissions: Omission[], schema: GraphQLSchema) {
  const directives = [field.astNode, owner.astNode].flatMap((node) => node?.directives ?? []);
  const guard = directives.find(({ name }) => GUARD.test(name.value));
  return [
    ...omissions.toSorted().map((it) => OMISSIONS[it]),
    ...(openPageSize(field) ? [`A page has ${PAGE_SIZE} items unless the call gives another size.`] : []),
    ...(guard ? [`The schema asks for a credential with @${guard.name.value}. Give the API its "auth".`] : []),
    ...(takesUpload(field, schema) ? ['A file cannot be sent for an Upload, which needs a multipart request.'] : []),
  ];
}

function takesUpload({ args }: Field, schema: GraphQLSchema): boolean {
  if (!schema.getType('Upload') && !schema.getType('FileUpload')) return false;
  const reached = new Set<GraphQLNamedType>(args.map(({ type }) => getNamedType(type)));
  for (const type of reached) {
    if (isInputObjectType(type)) for (const it of Object.values(type.getFields())) reached.add(getNamedType(it.type));
    else if (UPLOAD.test(type.name)) return true;
  }
  return false;
}

export function scalarNotes(names: Iterable<string>): string[] {
  const open = [...names].filter((name) => !UPLOAD.test(name)).sort();
  const note = `The schema does not give the form of ${listOf(open, 'or', 8)}, so any JSON is sent for the service to check.`;
  return open.length > 0 ? [note] : [];
}
