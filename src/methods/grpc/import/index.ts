import type protobuf from 'protobufjs';
import { SetupError } from '../../../base/setup-error.js';
import { listOf } from '../../../base/words.js';
import type { ProtoDefinition } from '../../../catalog/config.js';
import { asArguments } from '../../../importers/arguments.js';
import type { Imported, Importer } from '../../../importers/imported.js';
import type { SchemaObject } from '../../../schema/schema.js';
import {
  findRpc,
  nameOf,
  ProtoError,
  parseDefinition,
  type Rpc,
  STREAM_ARGUMENT,
  servicesIn,
} from '../proto/definition.js';
import { formOf } from '../proto/well-known.js';
import { readFiles } from './files.js';
import { effectOf, notesOn } from './options.js';
import { MessageSchemas } from './schemas.js';

export const importer: Importer = async (context) => {
  const { files, missing } = await readFiles(context);
  const texts = Object.values(files);
  const protoDefinition = texts.length === 1 ? (texts[0] as string) : files;
  const root = parse(protoDefinition);
  const services = servicesIn(root);
  if (services.length === 0)
    throw new SetupError(`${context.source} declares no service, so there is nothing to call.`);

  const schemas = new MessageSchemas();
  const imported: Imported = {
    api: { protoDefinition },
    operations: [],
    mergeRules: { mapping: 'requestMapping' },
    schemas: schemas.shared.all,
    tags: Object.fromEntries(services.map(({ name, comment }) => [name, comment ?? ''])),
    skipped: [],
    notes:
      missing.length > 0
        ? [`These imports were not found: ${listOf(missing, 'and')}. Only a method that needs their types is skipped.`]
        : [],
  };
  const methods = services.flatMap((service) => service.methodsArray.map((method) => ({ service, method })));
  for (const [index, { service, method }] of methods.entries()) {
    context.progress(index + 1, methods.length);
    const id = `${nameOf(service)}/${method.name}`;
    const isShared = services.some((it) => it !== service && Object.hasOwn(it.methods, method.name));
    const name = isShared ? `${service.name}.${method.name}` : method.name;
    const tags = [service.name];
    if (!context.wants({ id, name, tags })) continue;
    try {
      const rpc = findRpc(root, nameOf(service), method.name);
      const { input, mapping } = inputOf(rpc, schemas);
      const reply = schemas.of(rpc.response);
      imported.operations.push({
        id,
        name,
        tags,
        ...effectOf(method),
        notes: notesOn(service, method, rpc),
        description: method.comment ?? undefined,
        deprecated: [method, service].some(({ options }) => options?.deprecated === true),
        input,
        output: rpc.receivesStream ? { type: 'array', items: reply } : reply,
        method: { grpc: { serviceName: nameOf(service), methodName: method.name, requestMapping: mapping } },
      });
    } catch (error) {
      if (!(error instanceof ProtoError)) throw error;
      const cause = missing.length > 0 ? ` It may be in ${listOf(missing, 'or')}, which was not found.` : '';
      imported.skipped.push({ id, reason: error.message + cause });
    }
  }
  return imported;
};

/** Files that are each valid can still clash with one another. */
function parse(definition: ProtoDefinition): protobuf.Root {
  try {
    return parseDefinition(definition);
  } catch (error) {
    throw error instanceof ProtoError ? new SetupError(error.message) : error;
  }
}

function inputOf({ request, sendsStream }: Rpc, schemas: MessageSchemas): { input: SchemaObject; mapping?: unknown } {
  const only = (name: string, schema: SchemaObject): SchemaObject => ({
    type: 'object',
    properties: { [name]: schema },
    required: [name],
  });
  if (sendsStream) return { input: only(STREAM_ARGUMENT, { type: 'array', items: schemas.of(request) }) };
  if (formOf(request)) return { input: only('value', schemas.of(request)), mapping: '{value}' };
  return asArguments(schemas.fieldsOf(request));
}
