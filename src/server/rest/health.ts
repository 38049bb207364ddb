import { Failure } from '../../base/failures.js';
import type { CoreHandlers } from '../routes/core-routes.js';
import type { StoreMonitor } from '../store-monitor.js';

const OK = '{"status":"ok"}';

export function healthHandlers(
  monitor: StoreMonitor,
  isStopping: () => boolean,
): Pick<CoreHandlers, 'health' | 'readiness'> {
  return {
    health: { answer: (exchange) => exchange.json(200, OK) },
    readiness: {
      async answer(exchange) {
        if (isStopping()) return exchange.fail(new Failure('service_unavailable', 'The server is stopping.'));
        await monitor.check();
        exchange.json(200, OK);
      },
    },
  };
}
