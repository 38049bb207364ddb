import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { manifestOf } from '../package-json.js';

/** The installed packages that these files are of, by folder. */
export function packagesOf(files: string[]): string[] {
  const folders = files.flatMap((path) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)].sort();
}

/** The name, version, licence and notices of the package in each folder, and then the `other` notices. */
export function licencesOf(folders: string[], other: string[] = []): string {
  // Many packages have the very same text.
  const headings = new Map<string, Set<string>>();
  for (const folder of folders) {
    const { name, version, license } = manifestOf(folder);
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (it) => it.isFile() && /^(licen[cs]e|copying|notice|third.party.notices)(?!.*\.[cm]?[jt]s$)/i.test(it.name),
    );
    const heading = `${name} ${version}${typeof license === 'string' ? ` (${license})` : ''}`;
    const text = files.map((file) => readFileSync(join(folder, file.name), 'utf8').trim()).join('\n\n');
    headings.set(text, (headings.get(text) ?? new Set<string>()).add(heading));
  }
  const texts = [...headings].map(([text, names]) => `${[...names].join('\n')}\n\n${text}`);
  return [...new Set([...texts, ...other.map((text) => text.trim())])].join('\n\n----\n\n');
}
