// What `toolc dev` tells a developer of their source. No other server answers with any of it, even on the same store.
import { seesEverything } from '../../runtime/gate.js';
import { findStack } from '../../runtime/observe/stacks.js';
import type { ConsoleRequest } from './request.js';
import type { Problems } from './shapes.js';
import { callerOf } from './viewers.js';

const MAX_PROBLEMS = 20;

const isDeveloping = ({ server, person }: ConsoleRequest) => server.mode.isDev && seesEverything(callerOf(person));

export function problems(request: ConsoleRequest): Problems {
  const { isDev = false, problems } = request.server.mode;
  const all = problems?.() ?? [];
  return { isDev, shown: isDeveloping(request) ? all.slice(0, MAX_PROBLEMS) : [], total: all.length };
}

export async function stackOf(request: ConsoleRequest, requestId: string): Promise<{ stack?: string }> {
  return isDeveloping(request) ? { stack: await findStack(request.server.store, requestId) } : {};
}
