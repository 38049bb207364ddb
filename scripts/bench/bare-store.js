// The least that a keyed write can take, on the tables of the toolc store that it is given. The key and the audit record
// reach the disk before the work starts, and the outcome before the answer. Requests that arrive together share both
// commits. It checks no credential and no arguments, and writes no log.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import Sqlite from 'better-sqlite3';

const db = new Sqlite(process.argv[2]);
for (const setting of ['synchronous = FULL', 'wal_autocheckpoint = 8000', 'temp_store = MEMORY']) db.pragma(setting);

const claim = db.prepare(`insert into claims (id, fingerprint, owner, deadline, expires_at) values (?, '', '', ?, ?)`);
const record = db.prepare(`insert into audit (at, request_id, route, tool, outcome, duration_ms, count)
  values (?, ?, 'agent', 'write', 'unknown', 0, 1)`);
const settle = db.prepare('update claims set outcome = ? where rowid = ?');
const end = db.prepare(`update audit set outcome = 'ok' where rowid = ?`);

const startAll = db.transaction((calls) => {
  const now = Date.now();
  for (const call of calls) {
    call.claim = claim.run(call.key, now + 30_000, now + 86_400_000).lastInsertRowid;
    call.record = record.run(now, randomUUID()).lastInsertRowid;
  }
});
const endAll = db.transaction((calls) => {
  for (const call of calls) {
    settle.run(call.result, call.claim);
    end.run(call.record);
  }
});

const waiting = [];

function answerAll() {
  const calls = waiting.splice(0);
  startAll(calls);
  for (const call of calls)
    call.result = JSON.stringify({ ...JSON.parse(call.body), status: 'open', labels: ['sample', 'bench'] });
  endAll(calls);
  for (const { response, result } of calls) response.setHeader('content-type', 'application/json').end(result);
}

const server = createServer((request, response) => {
  const call = { key: request.headers['idempotency-key'], body: '', response };
  request.on('data', (chunk) => {
    call.body += chunk;
  });
  request.on('end', () => waiting.push(call) === 1 && setImmediate(answerAll));
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
