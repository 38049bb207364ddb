import { EACH, stepsOf } from '../../base/data-path.js';
import { isTemporary, refuseStatus } from '../../outbound/statuses.js';
import { possibleParts } from '../../schema/applies.js';
import { type Resolve, resolver } from '../../schema/references.js';
import type { Schema } from '../../schema/schema.js';
import { SchemaView } from '../../schema/view.js';
import { type Prepare, requestOptionsOf } from '../execution.js';
import { parseFields } from '../parameters.js';
import { headersOf } from '../styles.js';
import { actionOf, versionOf } from './check.js';
import { readReply } from './reply.js';
import { envelopeWriter } from './request.js';

export const prepare: Prepare<'soap'> = (config, { tool, catalog, templates, service }) => {
  const url = service.endpoint(config.endpoint);
  const fields = parseFields(config.headers, 'header', [], templates);
  const write = envelopeWriter(config, templates, new SchemaView([tool.input], resolver(tool.input, catalog.schemas)));
  const { output = {}, responseMapping } = tool;
  const resolve = resolver(output, catalog.schemas);
  const schema = new SchemaView([around(output, resolve, responseMapping?.dataPath)], resolve);
  const action = actionOf(config);
  const headers: Record<string, string> =
    versionOf(config) === '1.1'
      ? { 'content-type': 'text/xml; charset=utf-8', soapaction: `"${action}"` }
      : { 'content-type': `application/soap+xml; charset=utf-8${action && `; action="${action}"`}` };

  return async (input, call) => {
    const reply = await service.request({
      url,
      method: 'POST',
      headers: { accept: 'text/xml, application/soap+xml', ...headers, ...headersOf(fields, input, service) },
      body: write(input),
      ...requestOptionsOf(call),
    });
    // Such a status says more than the code of a fault that comes with it.
    if (isTemporary(reply)) refuseStatus(reply);
    const body = readReply(reply, schema);
    await service.refuseFailure(body);
    return body;
  };
};

/** The schema of the whole body, where `output` describes only the part at `dataPath`. */
function around(output: Schema, resolve: Resolve, dataPath = ''): Schema {
  const steps = stepsOf(dataPath) ?? [];
  // Each [*] puts a list around what the path finds.
  const found = steps.reduce<Schema>(
    (list, step) => (step === EACH ? (possibleParts(list, resolve).find((it) => it.items)?.items ?? {}) : list),
    output,
  );
  return steps.reduceRight<Schema>(
    (inner, step) =>
      step === EACH || /^\d+$/.test(step)
        ? { type: 'array', items: inner }
        : { properties: { [step]: inner }, required: [step] },
    found,
  );
}
