// The console as the host of an app. What the page asks for passes the gate as a model's request does.
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import type { App } from '../../catalog/apps.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { appContents } from '../../exports/mcp/apps.js';
import { mcpOutput } from '../../exports/mcp/output.js';
import { gate } from '../../runtime/gate.js';
import type { Exchange } from '../../server/http/exchange.js';
import { admit, reserveAnswer } from './admission.js';
import { askMcp } from './mcp.js';
import type { ConsoleRequest } from './request.js';
import type { ToolDetail } from './shapes.js';
import { callerOf } from './viewers.js';

export function appOf(tool: Tool, catalog: Catalog): ToolDetail['app'] {
  const output = mcpOutput(tool, catalog);
  return { structured: output && (output.isWrapped ? 'wrapped' : 'plain') };
}

/** Makes a page's `tools/call`, whose params are the body, and gives MCP's result as JSON. */
export async function callForApp(request: ConsoleRequest, exchange: Exchange): Promise<string | Failure> {
  const caller = await admit(request, exchange);
  const body = await exchange.readJson(request.server.bodyLimit);
  if (body instanceof Failure) return body;
  const params = isObject(body) ? { name: body.name, arguments: body.arguments } : {};
  const result = await askMcp(request.server, exchange, caller, 'tools/call', params, 'mcp');
  return result instanceof Failure ? result : reserveAnswer(exchange, JSON.stringify(result));
}

/** A tool's page, with the headers that confine it. */
export function appPage({ server: { catalog }, person }: ConsoleRequest, name: string): Response {
  const tool = catalog.tools.find((it) => it.name === name);
  if (!tool?.ui || gate(callerOf(person), tool, 'mcp')) throw new Failure('not_found', 'There is no such app.');
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policyOf(tool.ui),
    'referrer-policy': 'no-referrer',
  };
  return new Response(appContents(tool, catalog).text, { headers });
}

function policyOf({ csp = {} }: App): string {
  const own = (...sources: string[]) => [...sources, ...(csp.resourceDomains ?? [])].join(' ');
  const only = (origins?: string[]) => origins?.join(' ') || "'none'";
  return [
    // So the page has an origin of its own, and none of the person's session, even where it is opened outside the frame.
    'sandbox allow-scripts allow-forms',
    "default-src 'none'",
    ...['script', 'style'].map((kind) => `${kind}-src ${own("'unsafe-inline'")}`),
    ...['img', 'media', 'font'].map((kind) => `${kind}-src ${own('data:')}`),
    `connect-src ${only(csp.connectDomains)}`,
    `frame-src ${only(csp.frameDomains)}`,
    "form-action 'none'",
    "base-uri 'none'",
    "frame-ancestors 'self'",
  ].join('; ');
}
