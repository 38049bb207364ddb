import { parseFields } from '../../catalog/methods/parameters.js';
import { actionOf, versionOf } from '../../catalog/methods/soap.js';
import { resolver, type Schema } from '../../catalog/schema.js';
import { keysOf } from '../data-path.js';
import type { Prepare } from '../execution.js';
import { headersOf } from '../http/styles.js';
import { readReply } from './reply.js';
import { envelopeWriter } from './request.js';
import { Shape } from './shape.js';

export const prepare: Prepare<'soap'> = (config, { tool, catalog, templates, service }) => {
  const url = service.endpoint(config.endpoint);
  const fields = parseFields(config.headers, 'header', [], templates);
  const write = envelopeWriter(config, templates, new Shape([tool.input], resolver(tool.input, catalog.schemas)));
  const { output = {}, responseMapping } = tool;
  const shape = new Shape([around(output, responseMapping?.dataPath)], resolver(output, catalog.schemas));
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
      signal: call.ending,
    });
    return readReply(reply, shape);
  };
};

/** The schema of the whole body, where `output` describes only the part at `dataPath`. */
function around(output: Schema, dataPath = ''): Schema {
  return keysOf(dataPath).reduceRight<Schema>(
    (inner, key) =>
      /^\d+$/.test(key) ? { type: 'array', items: inner } : { properties: { [key]: inner }, required: [key] },
    output,
  );
}
