import { HEADER_NAME, isSettableHeader } from '../base/headers.js';
import { isObject, type Path } from '../base/json.js';
import { listOf } from '../base/words.js';
import type { FromEnv, Parameter, Style, StyledParameter } from '../catalog/config.js';
import type { Template, Templates } from '../catalog/templates.js';

export type Place = 'path' | 'query' | 'header' | 'cookie' | 'form' | 'part';

/** A named value of a request, ready to be filled. */
export interface Field extends Pick<StyledParameter, 'allowReserved' | 'base64'> {
  name: string;
  source: Template | FromEnv;
  style: Style;
  explode: boolean;
  contentType?: Template;
  filename?: Template;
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
  part: IN_A_QUERY,
};

/** The names by which a request asks to be taken for one of another method. */
export const METHOD_OVERRIDE = /^(x-http-method(-override)?|x-method-override|\$httpMethod|_method)$/i;
/** Headers of a reply that hold a session or a credential. */
export const SECRET_HEADER =
  /cookie|authorization|authenticat|secret|password|api-?key|(auth|access|refresh|session|security|subject|[cx]srf)[-_]?token/i;

export function parseField(name: string, parameter: Parameter, place: Place, at: Path, templates: Templates): Field {
  const { report } = templates;
  const styles = STYLES[place];
  const isEnv = isObject(parameter) && 'env' in parameter;
  const {
    value,
    style = styles[0] as Style,
    explode = style === 'form' || style === 'deepObject',
    allowReserved,
    ...part
  } = isObject(parameter) && !isEnv
    ? (parameter as StyledParameter)
    : ({ value: String(parameter) } as StyledParameter);
  if (isEnv) templates.fromEnvironment(at);
  if (!styles.includes(style))
    report([...at, 'style'], `The style ${style} cannot be used here.`, `Use ${listOf(styles, 'or')}.`);
  for (const key of place === 'part' ? [] : Object.keys(part))
    report([...at, key], `${key} applies only to a part of a multipart body.`, 'Remove it.');
  if (allowReserved !== undefined && (place === 'header' || place === 'part'))
    report([...at, 'allowReserved'], 'Nothing is percent-encoded here.', 'Remove allowReserved.');
  if ((place === 'header' && !isSettableHeader(name)) || (place === 'cookie' && !HEADER_NAME.test(name))) {
    report(at, `${JSON.stringify(name)} is not a ${place} that a tool can set.`, 'Remove it, or check its spelling.');
  }
  const [contentType, filename] = (['contentType', 'filename'] as const).map((key) =>
    part[key] === undefined ? undefined : templates.text(part[key], [...at, key]),
  );
  const source = isEnv ? (parameter as FromEnv) : templates.text(value, at);
  return { name, source, style, explode, allowReserved, base64: part.base64, contentType, filename };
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
