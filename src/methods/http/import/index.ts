import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { listOf } from '../../../base/words.js';
import { ImportError, type Importer, type Operation } from '../../../importers/imported.js';
import { withoutHtml } from '../../../importers/markup.js';
import type { HttpConfig } from '../config.js';
import { Connections } from './connections.js';
import { Documents } from './documents.js';
import { evidenceOf } from './evidence.js';
import { OperationReader } from './operation.js';
import { EFFECTS, type Listed, listOperations, orSkip } from './paths.js';
import { SchemaConverter } from './schemas.js';
import { fromSwagger } from './swagger.js';
import { entriesIn, listIn, text } from './values.js';

const prose = (value: unknown): string | undefined => text(withoutHtml(text(value) ?? ''));

export const importer: Importer = async (context) => {
  const documents = await Documents.load(context);
  const { root } = documents;
  const schemas = new SchemaConverter(documents);
  const reader = new OperationReader(documents, schemas);
  const title = text(valueAt(root, ['info', 'title']));
  const { operations: listed, skipped } = listOperations(documents);
  const connections = new Connections(documents, listed, schemas, context, context.envPrefix(title));

  function read(written: Listed): Operation {
    const { id, name, tags, path, method, operation, flaw } = written;
    if (flaw) throw new ImportError(flaw);
    const tool = connections.connect(written, (parameters) =>
      reader.read({
        method: method.toUpperCase() as HttpConfig['method'],
        path,
        ...(root.swagger ? fromSwagger(operation, parameters, documents) : { operation, parameters }),
      }),
    );
    return {
      id,
      name,
      effect: EFFECTS.get(method),
      subject: path
        .replace(/[?#].*/, '')
        .split(/[/:]/)
        .findLast((segment) => segment !== '' && !segment.includes('{')),
      evidence: evidenceOf(written, documents),
      title: prose(operation.summary),
      description: prose(operation.description),
      deprecated: operation.deprecated === true,
      tags,
      ...tool,
      notes: [...(tool.notes ?? []), ...notFollowed(operation)],
    };
  }

  const operations: Operation[] = [];
  for (const [index, written] of listed.entries()) {
    if (context.wants(written)) orSkip(skipped, written.id, () => operations.push(read(written)));
    context.progress(index + 1, listed.length);
  }
  const tags = listIn(root.tags)
    .filter(isObject)
    .map((tag) => [tag.name, prose(tag.description) ?? prose(tag.summary) ?? '']);
  return {
    title,
    api: connections.api,
    operations,
    schemas: schemas.shared,
    tags: Object.fromEntries(tags),
    skipped,
    notes: connections.notes,
    mergeRules: { envelope: 'responseHeaders' },
  };
};

/** What a description says comes after a call, where a tool makes one request and ends. */
function notFollowed(operation: JsonObject): string[] {
  const extension = (pattern: RegExp) =>
    Object.keys(operation).find((key) => key.startsWith('x-') && pattern.test(key) && operation[key]);
  const paging = extension(/pag(eable|inat|ing|ed\b|e-?size|er\b)/i);
  const polling = extension(/long-?running-operation$|polling/i);
  const callbacks = entriesIn(operation.callbacks).map(([name]) => name);
  return [
    paging && `A call gives one page: toolc does not follow ${paging}.`,
    polling && `A call may end before the work does: toolc does not follow ${polling}.`,
    callbacks.length > 0 && `toolc does not receive its callbacks: ${listOf(callbacks, 'and', 3)}.`,
  ].filter((note) => typeof note === 'string');
}
