import { isMediaType } from '../../base/media-types.js';
import { UriTemplate, UriTemplateError } from '../../base/uri-template.js';
import { show, suggest } from '../../base/words.js';
import { certainParts, declarationsOf, declaredKeys, possibleParts } from '../../schema/applies.js';
import { resolver } from '../../schema/references.js';
import { typesOf } from '../../schema/schema.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import type { Resource, Tool } from '../model.js';
import { isResource, schemeOf } from '../resources.js';
import type { ToolContext } from './context.js';

type Arguments = Pick<Tool, 'input' | 'bind' | 'withheld'>;

const OTHER_SCHEME = 'Use a scheme of your own, as in "notes://{id}".';

const RESERVED_SCHEMES = new Map([
  ['ui', 'is for the pages of apps'],
  ['toolc', "is toolc's own"],
  ['http', 'tells a client to fetch it from the web'],
  ['https', 'tells a client to fetch it from the web'],
]);

export function compileResource(
  written: string | Resource,
  tool: Arguments | undefined,
  toolPlace: Place,
  { findings, schemas }: ToolContext,
): Resource | undefined {
  const resource = typeof written === 'string' ? { uri: written } : written;
  const place = within(toolPlace, 'resource', ...(typeof written === 'string' ? [] : ['uri']));
  const report = (message: string, hint: string) => findings.report('invalid-resource', place, message, hint);
  if (resource.mimeType !== undefined && !isMediaType(resource.mimeType)) {
    const message = `${show(resource.mimeType)} is not a media type.`;
    findings.report(
      'invalid-resource',
      within(toolPlace, 'resource', 'mimeType'),
      message,
      'Write one such as text/csv.',
    );
  }

  let template: UriTemplate;
  try {
    template = new UriTemplate(resource.uri);
  } catch (error) {
    if (!(error instanceof UriTemplateError)) throw error;
    report(
      `The URI ${error.message}.`,
      'Write one such as "notes://{id}", "files://{+path}" or "notes://all{?limit}".',
    );
    return undefined;
  }
  const scheme = schemeOf(resource.uri).toLowerCase();
  const use = RESERVED_SCHEMES.get(scheme);
  if (use) report(`The scheme ${scheme} ${use}.`, OTHER_SCHEME);
  if (!tool) return resource;

  const resolve = resolver(tool.input, schemas.shared);
  const parts = possibleParts(tool.input, resolve);
  const names = declaredKeys(parts);
  for (const name of template.variables) {
    const types = possibleParts(declarationsOf(parts, name), resolve).flatMap((it) => typesOf(it) ?? []);
    if (Object.hasOwn(tool.bind ?? {}, name))
      report(`{${name}} is bound, so no URI may set it.`, 'Take it out of the URI.');
    else if (tool.withheld?.includes(name)) report(`{${name}} is not offered.`, 'Offer it, or take it out of the URI.');
    else if (!names.includes(name)) report(`{${name}} is not an argument of this tool.`, suggest(name, names));
    else if (types.some((it) => it !== 'null') && types.every((it) => ['object', 'array', 'null'].includes(it)))
      report(`{${name}} is a list or an object, which a URI cannot hold.`, 'Use a string, a number or a boolean.');
  }
  for (const name of certainParts(tool.input, resolve).flatMap((part) => part.required ?? []))
    if (!template.variables.includes(name))
      report(`The argument ${show(name)} is required, but the URI has no place for it.`, `Add {${name}} to the URI.`);
  return resource;
}

/** One URI has one tool. Otherwise a wide template could serve, under its own scopes, what a narrow one guards. */
export function checkResourceOverlaps(tools: Tool[], places: Map<string, Place>, findings: Findings): void {
  const seen: { name: string; uri: string; steps: Step[] }[] = [];
  for (const { name, resource } of tools.filter(isResource)) {
    const steps = stepsOf(new UriTemplate(resource.uri));
    const other = seen.find((it) => overlap(it.steps, steps));
    if (other)
      findings.report('resource-overlap', within(places.get(name) as Place, 'resource'), other.uri, other.name);
    seen.push({ name, uri: resource.uri, steps });
  }
}

/** One character of a URI: the given one, or any that a variable takes. A variable's step may repeat. */
type Step = string | { isPath: boolean };

function stepsOf({ parts }: UriTemplate): Step[] {
  return parts.flatMap((part): Step[] => (typeof part === 'string' ? [...part] : [part]));
}

/** Whether some URI fits both. It walks the pairs of positions that one text can lead to. */
function overlap(a: Step[], b: Step[]): boolean {
  const takes = (step: Step, character: string) =>
    typeof step === 'string' ? step === character : step.isPath || character !== '/';
  const agree = (x: Step, y: Step) => (typeof x === 'string' ? takes(y, x) : typeof y !== 'string' || takes(x, y));
  const after = (step: Step, at: number) => (typeof step === 'string' ? [at + 1] : [at, at + 1]);
  const width = b.length + 1;
  const reached = new Set([0]);
  for (const pair of reached) {
    const [i, j] = [Math.floor(pair / width), pair % width];
    const [x, y] = [a[i], b[j]];
    if (x === undefined || y === undefined || !agree(x, y)) continue;
    for (const nextI of after(x, i)) for (const nextJ of after(y, j)) reached.add(nextI * width + nextJ);
  }
  return reached.has(a.length * width + b.length);
}
