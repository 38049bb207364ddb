import { basename } from 'node:path';
import protobuf from 'protobufjs';
import { SetupError } from '../../../base/setup-error.js';
import type { ImportContext } from '../../../importers/imported.js';
import { isBuiltIn, PARSING } from '../proto/definition.js';

/** The source and all that it imports, by import name, and the names that led to no file. */
export async function readFiles(context: ImportContext): Promise<{ files: Record<string, string>; missing: string[] }> {
  const { source } = context;
  const read = async (location: string) => (await context.readText(location)).replace(/\r\n?/g, '\n');
  const found = [{ name: basename(source), location: source, text: await read(source) }];
  const asked = new Set<string>();
  const missing: string[] = [];

  for (const file of found) {
    const { imports = [], weakImports = [], package: packageName = '' } = parse(file.text, file.location);
    // An import is relative to a root that the file does not name. By convention, its package leads up to that.
    const climbs = Array.from({ length: packageName.split('.').length + 2 }, (_, depth) => `./${'../'.repeat(depth)}`);
    for (const name of [...imports, ...weakImports]) {
      if (asked.has(name) || isBuiltIn(name)) continue;
      asked.add(name);
      const places = [file.location, source].flatMap((from) =>
        climbs.map((climb) => context.locate(climb + encodeURI(name), from)),
      );
      const imported = await firstOf([...new Set(places)], read);
      if (!imported) missing.push(name);
      else if (!found.some(({ text }) => text === imported.text))
        found.push({ name: found.some((it) => it.name === name) ? `./${name}` : name, ...imported });
    }
  }
  return { files: Object.fromEntries(found.map(({ name, text }) => [name, text])), missing };
}

function parse(text: string, location: string): protobuf.IParserResult {
  try {
    return protobuf.parse(text, PARSING);
  } catch (error) {
    throw new SetupError(`${location} is not a proto file: ${(error as Error).message}.`);
  }
}

async function firstOf(locations: string[], read: (location: string) => Promise<string>) {
  for (const location of locations) {
    try {
      return { location, text: await read(location) };
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
    }
  }
  return undefined;
}
