import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as TsMorph from 'ts-morph';
import { requireLibrary } from '../base/package-files.js';
import { within } from '../catalog/diagnostics.js';
import { type Catalog, hasHandler } from '../catalog/model.js';
import { DEFINITION_EXTENSIONS, handlerOf, toolFiles } from './load/files.js';
import type { Project } from './load/project.js';

// An `import` would first have Node scan its megabyte of source for the names that it exports.
const { Node, SyntaxKind, Project: TypeScript } = requireLibrary<typeof TsMorph>('ts-morph');

/** Reports handlers that are missing, still stubs, or left behind by their definition. No handler is run. */
export function checkHandlers(root: string, catalog: Catalog, { findings, sources, places }: Project): void {
  const typescript = new TypeScript({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  const tools = new Map(catalog.tools.filter(hasHandler).map((tool) => [tool.handler, tool]));
  const defined = new Set(toolFiles(sources.files, DEFINITION_EXTENSIONS).map(handlerOf));
  for (const file of toolFiles(sources.files, ['.ts'])) {
    const tool = tools.get(file);
    tools.delete(file);
    // It is a script of an app's page.
    if (!defined.has(file) && sources.all.has(file)) continue;
    const source = typescript.createSourceFile(file, readFileSync(join(root, file), 'utf8'));
    sources.remember(file, source.getFullText());
    const at = (node?: TsMorph.Node) => ({ file, path: [], offset: node?.getStart() ?? 0 });
    const exported = defaultExport(source);
    const stub = stubStatement(source);
    if (!defined.has(file) && exported) findings.report('orphaned-handler', at(exported), DEFINITION_EXTENSIONS);
    if (tool && !exported) findings.report('handler-without-export', at());
    else if (tool && stub) findings.report('unimplemented-handler', at(stub), tool.name);
  }
  for (const { name, handler } of tools.values()) {
    findings.report('missing-handler', within(places.get(name) ?? { file: handler, path: [] }, 'name'), handler);
  }
}

function defaultExport(source: TsMorph.SourceFile): TsMorph.Node | undefined {
  return source.getStatements().find((statement) => {
    if (Node.isExportAssignment(statement)) return true;
    if (Node.isFunctionDeclaration(statement)) return statement.hasDefaultKeyword();
    if (!Node.isExportDeclaration(statement)) return false;
    return statement.getNamedExports().some((it) => (it.getAliasNode() ?? it.getNameNode()).getText() === 'default');
  });
}

/** A `throw new NotImplemented()` that a function always reaches first. */
function stubStatement(source: TsMorph.SourceFile): TsMorph.Node | undefined {
  if (!source.getFullText().includes('NotImplemented')) return undefined;
  return source.getDescendantsOfKind(SyntaxKind.ThrowStatement).find((statement) => {
    const body = statement.getParentIfKind(SyntaxKind.Block);
    const isWholeBody = body?.getStatements()[0] === statement && Node.isParametered(body.getParent());
    return isWholeBody && /^new NotImplemented\b/.test(statement.getExpression().getText());
  });
}
