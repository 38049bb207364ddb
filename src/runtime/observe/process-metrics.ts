// The process's own figures, under the names that dashboards for Node expect. Watching starts at the first scrape.
import { readdir, readFile } from 'node:fs/promises';
import { constants, type IntervalHistogram, monitorEventLoopDelay, PerformanceObserver } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import { getHeapSpaceStatistics } from 'node:v8';
import { Histogram, type Metric, type Sample } from './exposition.js';

/** A group that this system or runtime cannot give is left out. */
export async function processMetrics(): Promise<Metric[]> {
  const groups = [general, linux, heapSpaces, eventLoop, collections].map(async (group) => group());
  return (await Promise.allSettled(groups)).flatMap((group) => (group.status === 'fulfilled' ? group.value : []));
}

function general(): Metric[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapTotal, heapUsed, external } = process.memoryUsage();
  const [major = 0, minor = 0, patch = 0] = process.versions.node.split('.');
  return [
    ['process_cpu_user_seconds_total', 'counter', 'CPU time in user mode.', user / 1e6],
    ['process_cpu_system_seconds_total', 'counter', 'CPU time in the kernel.', system / 1e6],
    ['process_cpu_seconds_total', 'counter', 'CPU time.', (user + system) / 1e6],
    ['process_start_time_seconds', 'gauge', 'When the process started.', Math.round(performance.timeOrigin / 1000)],
    ['process_resident_memory_bytes', 'gauge', 'Resident memory.', rss],
    ['nodejs_heap_size_total_bytes', 'gauge', 'The size of the heap.', heapTotal],
    ['nodejs_heap_size_used_bytes', 'gauge', 'What is used of the heap.', heapUsed],
    ['nodejs_external_memory_bytes', 'gauge', 'Memory of objects outside the heap.', external],
    ['nodejs_version_info', 'gauge', 'The version of Node.', [[1, { version: process.version, major, minor, patch }]]],
  ];
}

async function linux(): Promise<Metric[]> {
  const text = (await readFile('/proc/self/status', 'latin1')) + (await readFile('/proc/self/limits', 'latin1'));
  const figure = (name: string) => Number(text.match(`\n${name}\\s+(\\d+)`)?.[1]);
  return [
    ['process_virtual_memory_bytes', 'gauge', 'Virtual memory.', figure('VmSize:') * 1024],
    ['process_heap_bytes', 'gauge', 'The size of the data segment.', figure('VmData:') * 1024],
    // Listing them opens one.
    ['process_open_fds', 'gauge', 'Open file descriptors.', (await readdir('/proc/self/fd')).length - 1],
    ['process_max_fds', 'gauge', 'The limit of open file descriptors.', figure('Max open files')],
  ];
}

function heapSpaces(): Metric[] {
  const spaces = getHeapSpaceStatistics();
  const sizes = { total: 'space_size', used: 'space_used_size', available: 'space_available_size' } as const;
  return Object.entries(sizes).map(([name, size]) => [
    `nodejs_heap_space_size_${name}_bytes`,
    'gauge',
    `The ${name} size of each space of the heap.`,
    spaces.map((it): Sample => [it[size], { space: it.space_name.replace(/_space$/, '') }]),
  ]);
}

let delays: IntervalHistogram | undefined;

async function eventLoop(): Promise<Metric[]> {
  delays ??= monitorEventLoopDelay();
  delays.enable();
  const began = performance.now();
  await setImmediate();
  const lag = (performance.now() - began) / 1000;
  const { count, min, max, mean, stddev } = delays;
  const [p50, p90, p99] = [delays.percentile(50), delays.percentile(90), delays.percentile(99)];
  delays.reset();
  return [
    ['nodejs_eventloop_lag_seconds', 'gauge', 'The delay of the event loop at this scrape.', lag],
    ...Object.entries({ min, max, mean, stddev, p50, p90, p99 }).map(
      ([name, ns]): Metric => [
        `nodejs_eventloop_lag_${name}_seconds`,
        'gauge',
        `The ${name} of the event loop's delays since the last scrape.`,
        count > 0 ? ns / 1e9 : 0,
      ],
    ),
  ];
}

const pauses = new Map<string, Histogram>();
let observer: PerformanceObserver | undefined;

function collections(): Metric[] {
  const kinds = {
    [constants.NODE_PERFORMANCE_GC_MAJOR]: 'major',
    [constants.NODE_PERFORMANCE_GC_INCREMENTAL]: 'incremental',
    [constants.NODE_PERFORMANCE_GC_WEAKCB]: 'weakcb',
  };
  observer ??= new PerformanceObserver((list) => {
    for (const entry of list.getEntries()) {
      const kind = kinds[(entry.toJSON() as { detail: { kind: number } }).detail.kind] ?? 'minor';
      const histogram = pauses.get(kind) ?? new Histogram([1, 10, 100, 1000, 2000, 5000]);
      pauses.set(kind, histogram);
      histogram.observe(entry.duration);
    }
  });
  observer.observe({ entryTypes: ['gc'] });
  const samples = [...pauses].flatMap(([kind, histogram]) => histogram.samples({ kind }));
  return [['nodejs_gc_duration_seconds', 'histogram', 'How long garbage collections took.', samples]];
}
