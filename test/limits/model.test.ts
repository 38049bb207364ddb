import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ByteSemaphore } from '../../src/limits/byte-semaphore.js';
import { Lease, Share } from '../../src/limits/lease.js';
import { FIRST_CALLS, FIRST_CALLS_MS, MAX_OPEN_REQUESTS } from '../../src/limits/limits.js';
import { ResultEstimate } from '../../src/limits/result-estimate.js';
import { settled, TimeSlices } from '../../src/limits/time-slices.js';
import { COMMON_WORKERS, MAX_WORKERS, WorkerSlots } from '../../src/limits/worker-slots.js';

const RUNS = { seed: 15, numRuns: 150 };
const steps = (fields) => fc.array(fc.record({ pick: fc.nat(), ...fields }), { minLength: 40, maxLength: 150 });
const removeOne = (list, pick) => list.splice(pick % list.length, 1)[0];
const sum = (list) => list.reduce((total, it) => total + it.bytes, 0);

test('a budget holds its limit and one more thing, serves whoever holds nothing, and strands nobody', () =>
  fc.assert(
    fc.asyncProperty(
      steps({ caller: fc.nat(3), bytes: fc.integer({ min: 1, max: 40 }), ends: fc.boolean() }),
      async (script) => {
        const server = { held: 0 };
        const callers = [0, 1, 2, 3].map(() => ({ budget: new ByteSemaphore(100, server), holders: [] }));
        for (const { caller, bytes, ends, pick } of script) {
          const { budget, holders } = callers[caller];
          if (ends && pick % 2 && holders.length > 0) budget.release(removeOne(holders, pick));
          else {
            const holder = { bytes, isIn: false };
            const wait = budget.take(holder, bytes);
            if (holders.length === 0) expect(wait).toBeUndefined();
            holders.push(holder);
            Promise.resolve(wait ?? true).then((isIn) => Object.assign(holder, { isIn }));
          }
          await settled();
          expect(budget.held).toBe(sum(holders.filter((it) => it.isIn)));
          expect(budget.held).toBeLessThan(100 + 40);
          expect(server.held).toBeLessThan(200 + 40 * callers.length);
          expect(budget.held > 0).toBe(holders.length > 0);
        }
        for (const { budget, holders } of callers) for (const holder of holders) budget.release(holder);
        expect([server.held, ...callers.map(({ budget }) => budget.waiting)]).toEqual([0, 0, 0, 0, 0]);
      },
    ),
    RUNS,
  ));

test('whatever a request does, and whenever its client leaves, all that it held comes back', () =>
  fc.assert(
    fc.asyncProperty(steps({ act: fc.nat(6), size: fc.integer({ min: 1, max: 20e6 }) }), async (script) => {
      const share = new Share('org');
      const requests = [];
      for (const { act, size, pick } of script) {
        if (act === 0 || requests.length === 0) requests.push({ lease: new Lease(share), calls: 0 });
        const request = requests[pick % requests.length];
        const { lease } = request;
        if (act <= 1) lease.open(size % 1000);
        if (act === 2) lease.roomForBody(size);
        if (act === 3) lease.holdAnswer(size);
        if (act === 4 && ++request.calls) lease.callBegan();
        if (act === 5 && request.calls > 0 && request.calls--) lease.callEnded();
        if (act === 6) lease.end();
        expect(share.open).toBeLessThanOrEqual(MAX_OPEN_REQUESTS);
      }
      for (const request of requests) {
        request.lease.end();
        while (request.calls-- > 0) request.lease.callEnded();
      }
      expect([share.open, share.bodies.held, share.bodies.waiting, share.answers.held]).toEqual([0, 0, 0, 0]);
    }),
    RUNS,
  ));

test('an owner without a worker gets one at once, however the others behave', () =>
  fc.assert(
    fc.asyncProperty(steps({ owner: fc.nat(MAX_WORKERS - COMMON_WORKERS), act: fc.nat(5) }), async (script) => {
      const seats = new WorkerSlots();
      const tasks = [];
      const end = (task) => (task.leave ? task.leave() : task.controller.abort());
      for (const { owner, act, pick } of script) {
        if (act === 0 && tasks.length > 0) end(removeOne(tasks, pick));
        else {
          const task = { owner: act < 4 ? owner % 2 : owner, controller: new AbortController() };
          tasks.push(task);
          seats.take(task.owner, task.controller.signal).then(
            ({ leave }) => Object.assign(task, { leave }),
            () => {},
          );
        }
        await settled();
        const seated = tasks.filter((it) => it.leave);
        const owners = (list) => new Set(list.map((it) => it.owner));
        expect(owners(seated).size).toBe(owners(tasks).size);
        expect(seated.length).toBeGreaterThanOrEqual(Math.min(tasks.length, COMMON_WORKERS));
        expect(seated.length - owners(seated).size).toBeLessThan(COMMON_WORKERS);
      }
    }),
    RUNS,
  ));

test("a caller's long pieces of work run in order, and another caller's does not wait for them", async () => {
  const [loud, quiet] = [new TimeSlices(), new TimeSlices()];
  const done = [];
  const work = async (turns, name, ms) => {
    const turn = turns.next();
    if (turn) await turn;
    for (const until = performance.now() + ms; performance.now() < until; );
    done.push(name);
  };
  const pieces = [0, 1, 2, 3, 4, 5].map((name) => work(loud, name, 12));
  await new Promise((resolve) => setImmediate(() => resolve(work(quiet, 'quiet', 0))));
  await Promise.all(pieces);
  expect(done.indexOf('quiet')).toBeLessThanOrEqual(2);
  expect(done.filter((name) => name !== 'quiet')).toEqual([0, 1, 2, 3, 4, 5]);
});

test("work that pauses lets another caller in, but none of its own caller's", async () => {
  const [loud, quiet] = [new TimeSlices(), new TimeSlices()];
  const done = [];
  const work = async (name) => {
    await loud.queue();
    for (let step = 0; step < 3; step++) {
      for (const until = performance.now() + 12; performance.now() < until; );
      await loud.pause();
      done.push(name);
    }
  };
  await Promise.all([work('a'), work('b'), quiet.queue().then(() => done.push('quiet'))]);
  expect(done).toEqual(['quiet', ...'aaabbb']);
});

test("a tool's calls start in order and in growing groups, until one has given a result", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const forecast = new ResultEstimate();
  const started = [];
  for (let call = 0; call < 500; call++) Promise.resolve(forecast.begin()).then(() => started.push(call));
  const counts = [];
  for (const step of [
    () => {},
    () => forecast.end(),
    () => vi.advanceTimersByTime(FIRST_CALLS_MS),
    () => vi.advanceTimersByTime(FIRST_CALLS_MS),
    () => forecast.learn(0),
  ]) {
    step();
    await settled();
    counts.push(started.length);
  }
  expect(counts).toEqual([FIRST_CALLS, FIRST_CALLS + 1, 2 * FIRST_CALLS + 1, 4 * FIRST_CALLS + 1, 500]);
  expect(started).toEqual([...started.keys()]);
});
