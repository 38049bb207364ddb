import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { writeAll } from '../../compiler/write.js';
import { catalogAtRef, catalogInFile } from '../../contract/breaking/baseline.js';
import { edited } from '../../importers/merge/edit.js';
import { type Format, reportChanges } from '../change-report.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport } from '../project.js';
import { projectRoot } from '../root.js';

interface BreakingOptions {
  against: string;
  format: Format;
  verbose?: boolean;
  accept?: boolean;
}

export async function breaking({ against, format, verbose, accept }: BreakingOptions): Promise<ExitCode> {
  const root = projectRoot();
  const { catalog, ...project } = await projectOrReport(root, {
    command: 'breaking',
    format: 'text',
    stream: process.stderr,
  });
  if (!catalog) throw new SetupError('The project does not compile, so it cannot be compared. Mend the errors above.');

  const isFile = statSync(against, { throwIfNoEntry: false })?.isFile() || against.endsWith('.json');
  const before = isFile ? catalogInFile(against) : await catalogAtRef(root, against, project.sources.all);
  function writeAccepted(fingerprints: string[]): void {
    const { value } = project.sources.read(PROJECT_FILE) as { value: JsonObject };
    const wanted = { ...value, breaking: { accept: [...(catalog?.breaking?.accept ?? []), ...fingerprints] } };
    // Read again, as the loader's text lacks a byte order mark.
    const existing = { file: PROJECT_FILE, text: readFileSync(join(root, PROJECT_FILE), 'utf8'), value };
    writeAll(root, new Map([[PROJECT_FILE, edited(existing, wanted)]]));
  }
  const { text, exitCode } = reportChanges(
    before,
    { ...project, catalog },
    { root, against, format, verbose, offersAccept: true, accept: accept ? writeAccepted : undefined },
  );
  process.stdout.write(text);
  return exitCode;
}
