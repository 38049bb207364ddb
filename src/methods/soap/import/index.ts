import { claimName, listOf } from '../../../base/words.js';
import { ImportError, type Imported, type Importer } from '../../../importers/imported.js';
import { snakeCase } from '../../../importers/names.js';
import { attributeOf, childrenOf, type XmlElement } from '../xml.js';
import { type Declaration, Documents, partsOf } from './documents.js';
import { messageNotes, policyNotes } from './notes.js';
import { readOperation } from './operation.js';
import { Types } from './types.js';

const VERSIONS = new Map<string | undefined, '1.1' | '1.2'>([
  ['http://schemas.xmlsoap.org/wsdl/soap/', '1.1'],
  ['http://schemas.xmlsoap.org/wsdl/soap12/', '1.2'],
]);

const localName = (name = '') => name.slice(name.indexOf(':') + 1);

export const importer: Importer = async (context) => {
  const documents = await Documents.load(context);
  const types = new Types(documents);
  // A service often offers each operation through several bindings. The best one gives its tool.
  const bindings = documents.bindings
    .map((binding) => {
      const ports = portsOf(binding, documents);
      return { binding, ports, version: versionOf(binding), address: ports.map(locationOf).find(isUsable) };
    })
    .sort((a, b) => rank(a) - rank(b));
  const baseUrl = bindings[0]?.address;
  const imported: Imported = {
    title: documents.title,
    api: { baseUrl },
    operations: [],
    schemas: types.schemas,
    skipped: [],
  };

  const names = new Map<string, string>();
  const connectionTo = (address: string) => {
    const host = snakeCase(new URL(address).hostname.split('.')[0] ?? '');
    names.set(address, names.get(address) ?? claimName(host, new Set(names.values())));
    return { name: names.get(address) as string, api: { baseUrl: address } };
  };

  const seen = new Set<string>();
  for (const [index, { binding, ports, version, address }] of bindings.entries()) {
    const portType = localName(attributeOf(binding.element, 'type'));
    for (const operation of partsOf(binding, 'operation')) {
      const name = attributeOf(operation.element, 'name') ?? '';
      const named = { id: `${portType}.${name}`, name, tags: [portType] };
      if (seen.has(named.id) || !context.wants(named)) continue;
      seen.add(named.id);
      try {
        if (!version) throw new ImportError('it has no binding to SOAP over HTTP');
        const used = ports.filter((it) => locationOf(it) === address);
        const subjects = [...used, binding.element, operation.element, ...childrenOf(operation.element)];
        const own = address === baseUrl ? undefined : address;
        imported.operations.push({
          ...named,
          connection: own && !context.baseUrl ? connectionTo(own) : undefined,
          ...readOperation({ operation, binding, version }, documents, types),
          notes: [
            ...messageNotes(operation.element),
            ...policyNotes(subjects, documents),
            ...(context.baseUrl ? [] : addressNotes(ports, address)),
            ...(own && context.baseUrl
              ? ['The WSDL gives it an address of its own, and it is sent to the base URL instead.']
              : []),
          ],
        });
      } catch (error) {
        if (!(error instanceof ImportError || error instanceof RangeError)) throw error;
        const reason = error.name === 'RangeError' ? 'one of its types derives from itself' : error.message;
        imported.skipped.push({ id: named.id, reason });
      }
    }
    context.progress(index + 1, bindings.length);
  }
  for (const { element } of documents.portTypes) {
    const portType = attributeOf(element, 'name') ?? '';
    for (const name of childrenOf(element, 'operation').map((it) => attributeOf(it, 'name') ?? '')) {
      const id = `${portType}.${name}`;
      if (!seen.has(id) && context.wants({ id, name, tags: [portType] }))
        imported.skipped.push({ id, reason: 'it has no binding' });
    }
  }
  // With no operation there is no summary, and a missing document may be the cause.
  if (imported.operations.length === 0)
    imported.skipped.push(...documents.notes.map((reason) => ({ id: 'import', reason })));
  return { ...imported, notes: [...documents.notes, ...types.notes] };
};

function rank({ version, address }: { version?: string; address?: string }): number {
  return (version ? 0 : 4) + (address ? 0 : 2) + (version === '1.1' ? 0 : 1);
}

function versionOf({ element }: Declaration) {
  const [protocol] = childrenOf(element, 'binding');
  const isHttp = /\/http\/?$/i.test(attributeOf(protocol, 'transport') ?? '/http');
  return isHttp ? VERSIONS.get(protocol?.namespace) : undefined;
}

function portsOf({ element }: Declaration, { services }: Documents): XmlElement[] {
  return services
    .flatMap((service) => childrenOf(service, 'port'))
    .filter((port) => localName(attributeOf(port, 'binding')) === attributeOf(element, 'name'));
}

const locationOf = (port: XmlElement) => attributeOf(childrenOf(port, 'address')[0], 'location')?.trim() ?? '';

function isUsable(location: string): boolean {
  return /^https?:\/\/[^/?#@{}\s]+(\/[^#\s{}]*)?$/i.test(location) && URL.canParse(location);
}

/** Ports are named and not their addresses, which may hold a password. */
function addressNotes(ports: XmlElement[], address: string | undefined): string[] {
  const others = ports.filter((it) => locationOf(it) !== address).map((it) => attributeOf(it, 'name') ?? '');
  if (others.length === 0) return [];
  const port = `the port ${listOf(others, 'and', 5)}`;
  return [
    address ? `It is also served at ${port}, which is not used.` : `The address of ${port} is not a plain http(s) URL.`,
  ];
}
