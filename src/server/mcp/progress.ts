import type { Call } from '../../runtime/call.js';
import { quote } from '../../runtime/fence.js';

/** MCP has progress rise with each notification, so one that does not is dropped. */
export function progressReporter(
  progressToken: string | number,
  peer: { notify(text: string): void },
): Call['onProgress'] {
  let last = Number.NEGATIVE_INFINITY;
  return (progress, total, outside) => {
    if (!Number.isFinite(progress) || progress <= last) return;
    last = progress;
    const message = outside ? quote(outside).trimStart() : undefined;
    const params = { progressToken, progress, total: Number.isFinite(total) ? total : undefined, message };
    peer.notify(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/progress', params }));
  };
}
