import type { Core } from './core.js';
import type { Exchange } from './exchange.js';

/** Routes that take no bearer token. Each is loaded when it is first asked for. */
interface OpenRoute {
  /** It answers this path, and all below it. */
  below: string;
  isOn(core: Core): boolean;
  load(): Promise<{ answer(exchange: Exchange, core: Core): Promise<void> }>;
}

const OPEN_ROUTES: OpenRoute[] = [
  { below: '/v1/confirm', isOn: () => true, load: () => import('../platform/people/confirm.js') },
  {
    below: '/console',
    isOn: (core) => core.catalog.console === true || core.mode.isDev === true,
    load: () => import('../platform/console/answer.js'),
  },
  {
    below: '/.well-known/oauth-protected-resource',
    isOn: (core) => core.issuer !== undefined,
    load: () => import('../platform/oauth/resource.js'),
  },
  ...['/v1/oauth', '/.well-known/oauth-authorization-server', '/.well-known/openid-configuration'].map((below) => ({
    below,
    isOn: (core: Core) => core.issuer === 'toolc',
    load: () => import('../platform/oauth/answer.js'),
  })),
];

export function openRoutesOf(core: Core): OpenRoute[] {
  return OPEN_ROUTES.filter((route) => route.isOn(core));
}
