import { isObject, type Path } from '../json.js';
import { listOf } from '../words.js';
import type { FromEnv, Parameter, Style, StyledParameter } from './config.js';
import type { Template, Templates } from './templates.js';

export type Place = 'path' | 'query' | 'header' | 'cookie' | 'form' | 'part';

/** A named value of a request, ready to be filled. */
export interface Field extends Omit<StyledParameter, 'value' | 'style' | 'explode'> {
  name: string;
  source: Template | FromEnv;
  style: Style;
  explode: boolean;
}

const IN_A_QUERY: Style[] = ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject', 'json'];
const DELIMITED: Style[] = ['spaceDelimited', 'pipeDelimited', 'tabDelimited'];

/** The styles of each place, with its default first. */
const STYLES: Record<Place, Style[]> = {
  path: ['simple', 'label', 'matrix', 'json', ...DELIMITED],
  query: IN_A_QUERY,
  header: ['simple', 'json', ...DELIMITED],
  cookie: ['form', 'json'],
  form: IN_A_QUERY,
  part: ['form', 'json', ...DELIMITED],
};

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

export function isSettableHeader(name: string): boolean {
  return HEADER_NAME.test(name) && !OWN_HEADERS.test(name);
}

export function parseField(name: string, parameter: Parameter, place: Place, at: Path, templates: Templates): Field {
  const { complain } = templates;
  const styles = STYLES[place];
  const isEnv = isObject(parameter) && 'env' in parameter;
  const {
    value,
    style = styles[0] as Style,
    explode = style === 'form' || style === 'deepObject',
    ...part
  } = isObject(parameter) && !isEnv
    ? (parameter as StyledParameter)
    : ({ value: String(parameter) } as StyledParameter);
  if (isEnv) templates.fromEnvironment(at);
  if (!styles.includes(style))
    complain([...at, 'style'], `The style ${style} cannot be used here.`, `Use ${listOf(styles, 'or')}.`);
  for (const key of place === 'part' ? [] : Object.keys(part))
    complain([...at, key], `${key} applies only to a part of a multipart body.`, 'Remove it.');
  if ((place === 'header' && !isSettableHeader(name)) || (place === 'cookie' && !HEADER_NAME.test(name))) {
    complain(at, `${JSON.stringify(name)} is not a ${place} that a tool can set.`, 'Remove it, or check its spelling.');
  }
  return { name, source: isEnv ? (parameter as FromEnv) : templates.text(value, at), style, explode, ...part };
}

export function parseFields(
  parameters: Record<string, Parameter> | undefined,
  place: Place,
  at: Path,
  templates: Templates,
): Field[] {
  return Object.entries(parameters ?? {}).map(([name, parameter]) =>
    parseField(templates.fixedKey(name, at), parameter, place, [...at, name], templates),
  );
}
