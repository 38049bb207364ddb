import { SetupError } from '../../base/setup-error.js';
import { parseTime, show } from '../../base/words.js';
import { readAudit } from '../../store/audit.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';
import { table } from '../terminal.js';

interface Options {
  since?: string;
  org?: string;
  key?: string;
  tool?: string;
  outcome?: string;
  request?: string;
  limit?: string;
  format: 'text' | 'json';
}

export async function audit(
  { since, org, key, tool, outcome, request, limit = '100', format }: Options,
  deployment: Deployment,
): Promise<ExitCode> {
  if (!/^[1-9]\d{0,8}$/.test(limit)) throw new SetupError(`--limit takes a number of records, and not ${show(limit)}.`);
  const wanted = Object.entries({ org, credential_id: key, tool, outcome, request_id: request });
  const equal = Object.fromEntries(wanted.filter(([, value]) => value !== undefined));
  const records = await withStore(deployment, (store) =>
    readAudit(store, { equal, since: parseSince(since), limit: Number(limit) }),
  );
  const dated = records.map((record) => ({ ...record, at: new Date(record.at).toISOString() }));
  if (format === 'json') {
    console.log(JSON.stringify(dated, null, 2));
    return 0;
  }
  const rows = dated.map((it) => {
    const outcome = it.count > 1 ? `${it.outcome} (${it.count} times)` : it.outcome;
    const who = it.subject === it.credential_id ? it.subject : `${it.subject} (${it.credential_id})`;
    return [
      it.at,
      it.org,
      it.approved_by ? `${it.asked_by}, approved by ${it.approved_by}` : who,
      it.route,
      it.tool,
      outcome,
      String(it.duration_ms),
      it.request_id,
      it.arguments ?? '',
    ].map((cell) => cell ?? '-');
  });
  const heading = [
    'TIME',
    'ORG',
    'WHO',
    'ROUTE',
    'TOOL',
    'OUTCOME',
    'MS',
    'REQUEST',
    dated.some((it) => it.arguments) ? 'ARGUMENTS' : '',
  ];
  process.stdout.write(table([heading, ...rows]));
  return 0;
}

function parseSince(text: string | undefined): number {
  if (text === undefined) return 0;
  const time = parseTime(text);
  if (time === undefined)
    throw new SetupError(`--since takes a duration such as 24h or a date such as 2027-01-31, and not ${show(text)}.`);
  return time;
}
