import { parametersOf } from '../../exports/routes.js';
import { type Hosting, isServed, type PathParameters, type Route } from './route.js';

export interface Match {
  /** One for each method that the path takes, or else one open route. */
  routes: readonly [Route, ...Route[]];
  parameters: PathParameters;
}

/** All the routes of one server. A path without parameters comes before one with; otherwise the first that fits answers. */
export class RouteTable {
  readonly #byPath = new Map<string, [Route, ...Route[]]>();
  readonly #literal = new Map<string, Match>();
  readonly #longestLiteral: number;
  readonly #patterns: { pattern: RegExp; names: string[]; routes: Match['routes'] }[] = [];

  constructor(routes: readonly Route[]) {
    for (const route of routes) {
      const others = this.#byPath.get(route.path);
      if (others?.some((other) => other.isOpen || route.isOpen || other.method === route.method))
        throw new Error(`Two routes answer ${route.path}.`);
      this.#byPath.set(route.path, others ? [...others, route] : [route]);
    }
    for (const [path, routes] of this.#byPath) {
      if (/[{*]/.test(path)) this.#patterns.push({ pattern: patternOf(path), names: parametersOf(path), routes });
      else for (const spelling of [path, `${path}/`]) this.#literal.set(spelling, { routes, parameters: {} });
    }
    this.#longestLiteral = Math.max(...[...this.#literal.keys()].map((path) => path.length));
  }

  match(path: string): Match | undefined {
    // Looking a path up takes hashing all of it, which a call's long one is spared.
    const literal = path.length <= this.#longestLiteral && this.#literal.get(path);
    if (literal) return literal;
    for (const { pattern, names, routes } of this.#patterns) {
      const found = pattern.exec(path);
      if (!found) continue;
      const parameters: Record<string, string | undefined> = {};
      for (let i = 0; i < names.length; i++) parameters[names[i] as string] = found[i + 1];
      return { routes, parameters };
    }
    return undefined;
  }

  /** The paths that a framework's router must be told of, with `:name` and `*`. */
  mounts(hosting: Hosting): string[] {
    return [...this.#byPath].flatMap(([path, [route]]) => {
      if (!isServed(route, hosting)) return [];
      if (path.endsWith('/*')) return [path.slice(0, -2), path];
      // A model can make up a name that is longer than a framework lets a parameter be.
      if (path.includes('{tool}')) return [path.replace(/\{tool\}.*/, '*')];
      const mount = path.replace(/\{(\w+)\}/g, ':$1');
      return [mount, `${mount}/`];
    });
  }
}

function patternOf(path: string): RegExp {
  const source = path
    .replace(/\/\*$/, '')
    .replaceAll('.', '\\.')
    .replace(/\{\w+\}/g, '([^/]+)');
  return new RegExp(`^${source}${path.endsWith('/*') ? '(?:/|$)' : '/?$'}`);
}
