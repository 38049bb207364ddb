// The console as the host of an app. What the page asks for passes the gate as a model's request does.
import { Failure } from '../../base/failures.js';
import type { App } from '../../catalog/apps.js';
import { appContents } from '../../exports/mcp/apps.js';
import { gate } from '../../runtime/gate.js';
import type { ConsoleRequest } from './request.js';
import { callerOf } from './viewers.js';

/** A tool's page, with the headers that confine it. */
export function appPage({ server: { catalog }, person }: ConsoleRequest, name: string) {
  const tool = catalog.tools.find((it) => it.name === name);
  if (!tool?.ui || gate(callerOf(person), tool, 'mcp')) throw new Failure('not_found', 'There is no such app.');
  const headers = { 'content-security-policy': policyOf(tool.ui), 'referrer-policy': 'no-referrer' };
  return { html: appContents(tool, catalog).text, headers };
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
