import { Failure } from '../base/failures.js';
import { listOf, show } from '../base/words.js';
import { LIST_MODES, type ListMode } from '../catalog/model.js';
import {
  DEFERRED_FORMAT_NAMES,
  FORMAT_NAMES,
  type Format,
  formatOf,
  STRICT_FORMAT_NAMES,
} from '../dialects/formats.js';
import type { Call } from '../runtime/call.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../search/limits.js';

/** What a URL says of the tools that a model is offered. It holds for lists and for calls. */
export interface ListSelection {
  /** Missing for `all`. */
  mode: Call['mode'];
  toolsets: string[];
}

export interface ListQuery extends ListSelection {
  format: Format;
  /** Asks for the best matches in place of the list. */
  search?: { query: string; limit: number };
}

const refuse = (message: string) => new Failure('bad_request', message);

/** A client sends the same URL with every call, and parsing it would be a good part of a quick one. */
export function memoizeLast<T>(parse: (query: string) => T): (query: string) => T {
  const plain = parse('');
  let last = { query: '', parsed: plain };
  return (query) => {
    if (query === '') return plain;
    if (query !== last.query) last = { query, parsed: parse(query) };
    return last.parsed;
  };
}

export function parseListSelection(
  query: string | URLSearchParams,
  defaultMode: ListMode = 'all',
): ListSelection | Failure {
  const parameters = new URLSearchParams(query);
  const wanted = parameters.get('mode') || defaultMode;
  const mode = LIST_MODES.find((it) => it === wanted);
  if (!mode) return refuse(`There is no mode ${show(wanted)}. Use ${listOf(LIST_MODES, 'or')}.`);
  const toolsets = parameters.getAll('toolsets').flatMap((names) => names.split(',').map((name) => name.trim()));
  return { mode: mode === 'all' ? undefined : mode, toolsets: [...new Set(toolsets.filter(Boolean))].sort() };
}

/** On the MCP route the items are always MCP's, and `format` chooses only the dialect of their schemas. */
export function parseListQuery(query: string, route: 'rest' | 'mcp', defaultMode?: ListMode): ListQuery | Failure {
  const parameters = new URLSearchParams(query);
  const format = parseFormat(parameters, route);
  if (format instanceof Failure) return format;
  const offering = parseListSelection(parameters, format.defer ? 'all' : defaultMode);
  if (offering instanceof Failure) return offering;
  if (format.defer && offering.mode)
    return refuse(`With defer=true the provider searches the tools, so it does not go with mode=${offering.mode}.`);
  const search = route === 'rest' ? parseSearch(parameters) : undefined;
  return search instanceof Failure ? search : { ...offering, format, search };
}

function parseFormat(parameters: URLSearchParams, route: 'rest' | 'mcp'): Format | Failure {
  const wanted = parameters.get('format') || (route === 'mcp' ? 'mcp' : 'ayinbox');
  if (!FORMAT_NAMES.includes(wanted))
    return refuse(`There is no format ${show(wanted)}. Use ${listOf(FORMAT_NAMES, 'or')}.`);
  const strict = parseFlag(parameters, 'strict');
  if (strict instanceof Failure) return strict;
  const format = formatOf(wanted, strict);
  if (!format)
    return refuse(`The format ${wanted} has no strict mode. Use format=${listOf(STRICT_FORMAT_NAMES, 'or')}.`);
  const defer = parseFlag(parameters, 'defer');
  if (defer instanceof Failure) return defer;
  if (route === 'mcp')
    return defer ? refuse('MCP has no deferred form. Use mode=search or mode=code.') : { ...format, item: 'mcp' };
  if (defer && !DEFERRED_FORMAT_NAMES.includes(format.item)) {
    const formats = listOf(DEFERRED_FORMAT_NAMES, 'or');
    return refuse(`The format ${wanted} has no deferred form. Use format=${formats}, or else mode=search.`);
  }
  return defer ? { ...format, defer } : format;
}

function parseFlag(parameters: URLSearchParams, name: string): boolean | Failure {
  const value = parameters.get(name)?.toLowerCase() ?? 'false';
  return value === 'true' || value === 'false' ? value === 'true' : refuse(`${name} must be true or false.`);
}

function parseSearch(parameters: URLSearchParams): ListQuery['search'] | Failure {
  const query = parameters.get('q');
  if (query === null) return undefined;
  // The whole list would be a costly answer to a search that was left blank.
  if (query.trim() === '') return refuse('q is empty. Give it some words, or leave it out for the whole list.');
  const limit = Number(parameters.get('limit') || DEFAULT_LIMIT);
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    return refuse(`limit must be a whole number from 1 to ${MAX_LIMIT}.`);
  return { query, limit };
}
