import protobuf from 'protobufjs';
import { listOf } from '../../../base/words.js';
import type { ProtoDefinition } from '../../../catalog/config.js';
import type { GrpcConfig } from '../config.js';

const WELL_KNOWN = ['any', 'duration', 'empty', 'field_mask', 'struct', 'timestamp', 'wrappers'];
export const PARSING = { keepCase: true, alternateCommentMode: true };

/** Where a client's stream comes from if there is no `requestMapping`. */
export const STREAM_ARGUMENT = 'messages';

export class ProtoError extends Error {
  constructor(
    readonly field: keyof GrpcConfig,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export interface Rpc {
  /** `/package.Service/Method` */
  path: string;
  request: protobuf.Type;
  response: protobuf.Type;
  sendsStream: boolean;
  receivesStream: boolean;
}

export const nameOf = ({ fullName }: { fullName: string }): string => fullName.slice(1);

export function messageOf({ resolvedType }: protobuf.Field): protobuf.Type | undefined {
  return resolvedType && 'fields' in resolvedType ? resolvedType : undefined;
}

export function enumOf({ resolvedType }: protobuf.Field): protobuf.Enum | undefined {
  return resolvedType && 'values' in resolvedType ? resolvedType : undefined;
}

export function keyTypeOf(field: protobuf.Field): string | undefined {
  return 'keyType' in field ? String(field.keyType) : undefined;
}

export function isBuiltIn(file: string): boolean {
  return WELL_KNOWN.some((name) => file === `google/protobuf/${name}.proto`);
}

/** An API's tools follow one another and share one definition, so keeping the last one spares nearly all parsing. */
let last: { key: string; root: protobuf.Root } | undefined;

export function parseDefinition(definition: ProtoDefinition): protobuf.Root {
  const key = JSON.stringify(definition);
  if (last?.key === key) return last.root;
  const root = new protobuf.Root();
  for (const name of WELL_KNOWN) root.addJSON(protobuf.common.get(`google/protobuf/${name}.proto`)?.nested ?? {});
  const files = typeof definition === 'string' ? { 'The definition': definition } : definition;
  for (const [name, text] of Object.entries(files).filter(([file]) => !isBuiltIn(file))) {
    try {
      protobuf.parse(text.replace(/^\uFEFF/, ''), root, PARSING);
    } catch (error) {
      const message = `${name} is not valid proto: ${(error as Error).message}.`;
      throw new ProtoError('protoDefinition', message, 'Give the text of a .proto file, and not its path.');
    }
  }
  try {
    // This first settles each field's presence and packing by its file's syntax, and then looks up types.
    // The root's own method would give up before that if a file extends a type that is not listed, as options do.
    protobuf.Namespace.prototype.resolveAll.call(root);
  } catch {
    // A missing type is reported for the methods that need it.
  }
  last = { key, root };
  return root;
}

export function servicesIn(namespace: protobuf.NamespaceBase): protobuf.Service[] {
  return namespace.nestedArray.flatMap((it) => {
    if ('methods' in it) return [it as protobuf.Service];
    return 'nestedArray' in it ? servicesIn(it as protobuf.Namespace) : [];
  });
}

/** A service goes by its full name, or by its own where no other has that. */
export function findRpc(root: protobuf.Root, serviceName: string, methodName: string): Rpc {
  const services = servicesIn(root);
  const exact = services.filter((it) => nameOf(it) === serviceName);
  const [service, rival] = exact.length > 0 ? exact : services.filter((it) => it.name === serviceName);
  if (!service || rival) {
    const message = `There is ${rival ? 'more than one' : 'no'} service ${JSON.stringify(serviceName)}.`;
    throw new ProtoError('serviceName', message, choices(services.map(nameOf)));
  }
  const method = service.methodsArray.find((it) => it.name === methodName);
  if (!method) {
    const message = `${nameOf(service)} has no method ${JSON.stringify(methodName)}.`;
    throw new ProtoError('methodName', message, choices(Object.keys(service.methods)));
  }
  try {
    // Only what this method reaches is resolved, so an import that only declares options need not be there.
    const request = service.lookupType(method.requestType);
    const response = service.lookupType(method.responseType);
    const reached = new Set([request, response]);
    for (const type of reached) {
      for (const field of type.fieldsArray) {
        field.resolve();
        reached.add(messageOf(field) ?? type);
      }
    }
    return {
      path: `/${nameOf(service)}/${method.name}`,
      request,
      response,
      sendsStream: method.requestStream === true,
      receivesStream: method.responseStream === true,
    };
  } catch (error) {
    const message = `${method.name} needs a type that is not defined: ${(error as Error).message}.`;
    throw new ProtoError('protoDefinition', message, 'List each imported file under the name that it is imported by.');
  }
}

function choices(names: string[]): string {
  return names.length > 0 ? `Use ${listOf(names, 'or')}.` : 'The definition has none.';
}
