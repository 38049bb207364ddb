import { ROUTES, type RouteName } from '../../exports/routes.js';
import type { CallerHandler, OpenHandler, Route } from './route.js';

/** What answers each of `ROUTES`, so that one cannot be described and not served. */
export type CoreHandlers = {
  [Name in RouteName]: (typeof ROUTES)[Name] extends { isOpen: true } ? OpenHandler : CallerHandler;
};

export function coreRoutes(handlers: CoreHandlers): Route[] {
  return Object.entries(ROUTES).map(([name, route]) => ({ name, ...route, ...handlers[name as RouteName] }) as Route);
}
