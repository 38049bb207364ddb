import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { andThen, type Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import { getOwn, type JsonObject } from '../base/json.js';
import { needsTask, type Tool } from '../catalog/model.js';
import { clockOf } from '../store/clock.js';
import { runProjectCheck } from '../workers/patterns/runner.js';
import type { Approvals } from './approvals/index.js';
import type { Arguments } from './arguments.js';
import { CANCELLED, type Call, isInner, type Outcome, readAs, STOPPING } from './call.js';
import type { Caller } from './caller.js';
import type { Connections } from './connections/index.js';
import { CallContext, type InnerWork } from './context.js';
import { gate, type Surface } from './gate.js';
import { failureFromError } from './internal-errors.js';
import { Methods } from './methods.js';
import type { Modes } from './modes/index.js';
import { isTracing, traced } from './observe/tracing.js';
import type { RuntimeParts } from './parts.js';
import { fitOutcome } from './results/index.js';
import { runTool } from './run.js';
import { leaseOf, ScheduledCall } from './scheduling.js';
import { loadHandler, ServedTool } from './served-tool.js';
import type { Tasks } from './tasks/index.js';
import { spendRate } from './tool-rate.js';
import { Writes } from './writes.js';

/** The label of tenants' tools in metrics and spans, since their names are private and unbounded in number. */
const STORED = '(stored)';

const NEEDS_TASK = new Failure(
  'unprocessable',
  'This tool may take longer than a request can wait, so it runs only as a task, for a client that can poll. Nothing ran.',
  { needsTask: true },
);

/** The one way in which a tool is run. A surface turns its protocol into a `Call` and the `Outcome` back. */
export class Runtime {
  readonly #compiled: Map<string, ServedTool>;
  readonly #methods: Methods;
  readonly #writes: Writes;
  #approvals: Promise<Approvals> | undefined;
  #connections: Promise<Connections> | undefined;
  #tasks: Promise<Tasks> | undefined;
  #modes: Modes | undefined;
  #isDraining = false;

  constructor(readonly parts: RuntimeParts) {
    const { catalog, handlers } = parts;
    this.#methods = new Methods(catalog, undefined, () => this.connections());
    const load = async (tool: Tool) => {
      if (tool.proposes || tool.readsProposals) return (await this.approvals()).proposals.load(tool);
      return tool.handler === undefined ? this.#methods.load(tool) : loadHandler(tool, getOwn(handlers, tool.name));
    };
    this.#compiled = new Map(
      catalog.tools.map((tool) => [
        tool.name,
        new ServedTool(tool, catalog.schemas, () => load(tool), runProjectCheck),
      ]),
    );
    this.#writes = new Writes(
      parts,
      (...call) => this.#confirm(...call),
      (...call) => this.#run(...call),
      () => this.tasks(),
    );
  }

  get isDraining(): boolean {
    return this.#isDraining;
  }

  /** The proposals and confirmations. A server that has no use for them never loads them. */
  approvals(): Promise<Approvals> {
    this.#approvals ??= import('./approvals/index.js').then((it) => new it.Approvals(this.parts, this.#compiled, this));
    return this.#approvals;
  }

  /** The tokens that depend on the caller. A server that has no use for them never loads them. */
  connections(): Promise<Connections> {
    this.#connections ??= import('./connections/index.js').then((it) => new it.Connections(this.parts));
    return this.#connections;
  }

  /** The calls that go on after their answer. A server that has no use for them never loads them. */
  tasks(): Promise<Tasks> {
    this.#tasks ??= import('./tasks/index.js').then((it) => new it.Tasks(this.parts, this.#compiled));
    return this.#tasks;
  }

  /** The tool of that name, if the gate lets `caller` through to it. */
  find(caller: Caller, name: string, surface: Surface): Eventually<Tool | Failure> {
    const served = this.#compiled.get(name) ?? this.parts.storedTool(caller.org, name);
    return andThen(served, (it) => gate(caller, it?.definition, surface) ?? (it as ServedTool).definition);
  }

  /** Why the tool cannot run for this caller, if it needs a connection that they lack. */
  async refuseUnconnected(call: Pick<Call, 'caller' | 'via' | 'requestId'>, tool: Tool): Promise<Failure | undefined> {
    const isOwn = this.#compiled.get(tool.name)?.definition === tool && tool.handler === undefined;
    const api = isOwn ? getOwn(this.parts.catalog.apis, tool.api ?? '') : undefined;
    return api?.auth?.type === 'connection' ? (await this.connections()).actors.refuse(call, api) : undefined;
  }

  /** Comes before `invoke` for a model's call, and gives it its mode. A call of a meta tool may become the inner call. */
  unwrap(call: Call, { mode, toolsets }: Pick<Call, 'mode' | 'toolsets'>): Eventually<void> {
    if (!mode) return;
    call.mode = mode;
    call.toolsets = toolsets;
    if (this.#modes) return this.#modes.unwrap(call);
    return import('./modes/index.js').then(({ Modes }) => {
      this.#modes ??= new Modes(this.parts, this);
      return this.#modes.unwrap(call);
    });
  }

  /** Never rejects. */
  invoke(call: Call): Promise<Outcome> {
    const compiled = call.tool ? undefined : (call.metaTool ?? this.#compiled.get(call.name));
    return isTracing()
      ? traced(call, compiled ? call.name : '', () => this.#observed(call, compiled))
      : this.#observed(call, compiled);
  }

  /** Refuses new calls, waits for those under way, and closes the methods. Each call ends within its timeout, and a task sooner. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    await (await this.#tasks)?.drain();
    while (this.parts.observer.inFlight > 0) await sleep(10);
    await (await this.#connections)?.settle();
    await Promise.all([this.parts.observer.quotas.flush(), clockOf(this.parts.store).stop(), this.#methods.close()]);
  }

  async #observed(call: Call, compiled: ServedTool | undefined): Promise<Outcome> {
    const { catalog, observer, log, storedTool } = this.parts;
    const began = performance.now();
    const sent = observer.argumentsOf(call);
    let served = compiled ?? call.tool;
    let outcome: Outcome;
    let turn: ScheduledCall | undefined;
    observer.inFlight++;
    try {
      // A handler never calls a tenant's tool, which could otherwise take the name of one that has gone.
      if (!this.#isTooLate(call) && !call.outer) served ??= await storedTool(call.caller.org, call.name);
      const lease = leaseOf(call);
      turn = lease && new ScheduledCall(call, lease, served?.definition);
      const begun = turn?.begin();
      outcome = (begun instanceof Promise ? await begun : begun) ?? (await this.#attempt(call, served, sent));
      if (turn && !call.task) outcome = turn.keep(outcome);
      if (call.indirect && served && outcome instanceof Failure)
        outcome = call.indirect.explain(served.definition, outcome);
      if (call.surface !== 'actions' && call.surface !== 'approval' && !isInner(call) && !call.task) {
        const fitted = fitOutcome(outcome, call, catalog, served?.definition);
        outcome = fitted instanceof Promise ? await fitted : fitted;
      }
    } catch (error) {
      outcome = failureFromError(error, call.requestId, log);
    }
    turn?.end();
    observer.inFlight--;
    // A task that has just started is audited and counted when it ends.
    if (call.task && !call.isReplay) return outcome;
    const label = compiled ? call.name : served ? STORED : '';
    observer.called(call, served?.definition, label, outcome, performance.now() - began, sent);
    return outcome;
  }

  #isTooLate(call: Call): boolean {
    return this.#isDraining && !isInner(call) && call.surface !== 'approval';
  }

  #attempt(call: Call, served: ServedTool | undefined, sent: string | null): Eventually<Outcome> {
    if (this.#isTooLate(call)) return STOPPING;
    const refusal =
      call.indirect?.refuse(call, served?.definition) ?? gate(call.caller, served?.definition, call.surface);
    if (refusal || !served) return refusal as Failure;
    const outOfReach = call.outer?.refuse(served.definition);
    if (outOfReach) return outOfReach;
    if (call.idempotencyKey instanceof Failure) return call.idempotencyKey;
    if (call.arguments instanceof Failure) return call.arguments;
    if (served.definition.task) {
      const admit = async (own: Call) => this.#admit(own, served, sent);
      if (call.takesTask) return this.tasks().then((it) => it.launch(call, served, sent, admit));
      if (needsTask(served.definition)) return NEEDS_TASK;
    }
    return this.#admit(call, served, sent);
  }

  #admit(call: Call, served: ServedTool, sent: string | null): Eventually<Outcome> {
    if (call.surface === 'approval') return this.#writes.makeApproved(call, served, sent);
    if (served.definition.class !== 'read') return this.#writes.make(call, served, sent);
    return andThen(served.read(call.arguments, readAs(call)), (it) => this.#read(call, served, it));
  }

  #read(call: Call, served: ServedTool, read: Arguments | Failure): Eventually<Outcome> {
    if (read instanceof Failure) return read;
    if (!served.definition.confirm) return this.#run(call, served, read.input);
    return this.#confirm(call, served, read.input).then((refusal) => refusal ?? this.#run(call, served, read.input));
  }

  async #confirm(call: Call, served: ServedTool, input: JsonObject, key?: string): Promise<Failure | undefined> {
    // Nobody is asked to confirm a call that cannot run, and no confirmation is spent on it.
    const refusal =
      (await this.refuseUnconnected(call, served.definition)) ?? (await call.background?.reserve(key !== undefined));
    return refusal ?? (await this.approvals()).confirmations.spend(call, served, input);
  }

  /** Never rejects. A proposal was counted against the tool's rate when it was made. */
  #run(call: Call, served: ServedTool, input: JsonObject, key?: string): Promise<Outcome> {
    if (!served.definition.rate || call.surface === 'approval') return this.#start(call, served, input, key);
    return spendRate(this.parts.store, call.caller, served.definition).then(
      (refusal) =>
        refusal ?? (call.isCancelled && key === undefined ? CANCELLED : this.#start(call, served, input, key)),
      (error) => failureFromError(error, call.requestId, this.parts.log),
    );
  }

  readonly #startWork = async (context: CallContext): Promise<InnerWork> => {
    const { HandlerWork } = await import('./inner/index.js');
    const definitionOf = (name: string) => this.#compiled.get(name)?.definition;
    const invoke = (call: Call) => this.invoke(call);
    return new HandlerWork({ store: this.parts.store, methods: this.#methods, definitionOf, invoke }, context);
  };

  #start(call: Call, served: ServedTool, input: JsonObject, key?: string): Promise<Outcome> {
    const context = new CallContext(call, this.parts.services, this.parts.log, key, this.#startWork);
    const { background } = call;
    if (background) {
      const start = () => runTool(served, input, call, context);
      const abort = () => CallContext.abort(context, new DOMException('The task was ended.', 'AbortError'));
      // A link to connect an account is of more use in the request's answer than in a task's.
      return this.refuseUnconnected(call, served.definition)
        .then((refusal) => refusal ?? background.run(start, abort, key !== undefined))
        .catch((error) => failureFromError(error, call.requestId, this.parts.log));
    }
    if (key === undefined) {
      // V8 makes a function that is assigned straight to a property in its old space, where it would keep the request.
      const abort = () => CallContext.abort(context, new DOMException('The call was cancelled.', 'AbortError'));
      call.abort = abort;
    }
    return runTool(served, input, call, context);
  }
}
