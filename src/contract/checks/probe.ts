import { randomUUID } from 'node:crypto';
import { INVALID_ARGUMENTS } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { META_TOOLS } from '../../exports/modes.js';
import { refuseScopes } from '../../runtime/gate.js';
import { Defaults } from '../../schema/defaults.js';
import { Validator } from '../../schema/validator.js';
import { simpler } from '../samples/edits.js';
import { type Inputs, inputsFor } from './inputs.js';
import type { Answer } from './requests.js';
import { CheckFailed, CheckSkipped, type Route, type Session, summary } from './session.js';
import type { Credential } from './target.js';

const META_NAMES = new Set(Object.values(META_TOOLS).flatMap((tools) => tools.map(({ name }) => name)));

/** No tool takes this, whatever its schema is on the server: arguments are an object. */
export const NEVER_VALID: unknown = ['not', 'arguments'];
const MAX_SHRINKS = 100;

/** One tool under test. */
export class Probe {
  #inputs: Inputs | undefined;

  constructor(
    readonly tool: Tool,
    readonly session: Session,
  ) {}

  get inputs(): Inputs {
    this.#inputs ??= inputsFor(this.tool, this.session.catalog.schemas, this.session.seed);
    return this.#inputs;
  }

  /** The route that can run the tool. */
  get route(): Route {
    if (this.tool.class === 'operator') throw new CheckSkipped('No route runs an operator tool.');
    return this.tool.class === 'send' ? 'actions' : 'agent';
  }

  /** A credential that may call the tool, with the handler that it asks for. */
  async permitted(behaviour: 'real' | 'mock' | 'hostile' = 'mock'): Promise<Credential> {
    const canSend = this.route === 'actions';
    const credential = await this.session.target.credential({ canSend, behaviour });
    if (canSend && !credential.canSend) throw new CheckSkipped('A send tool is not called on a deployed server.');
    const refusal = refuseScopes({ ...credential, limits: {} }, this.tool.scopes);
    if (refusal) throw new CheckSkipped(`The key cannot call it. ${refusal.message}`);
    return credential;
  }

  /** For a check that needs the tool to run: those of `inputs` that no person must confirm. */
  unconfirmed(inputs: JsonObject[]): [JsonObject, ...JsonObject[]] {
    const { confirm, bind = {} } = this.tool;
    if (confirm === true) throw new CheckSkipped('A person must confirm each call.');
    if (confirm && Object.keys(bind).some((name) => JSON.stringify(confirm.when).includes(JSON.stringify(name))))
      throw new CheckSkipped('Whether a person must confirm a call depends on a bound argument.');
    const when = confirm && new Validator(confirm.when);
    const defaults = new Defaults(this.inputs.source.validator);
    const [first, ...rest] = when ? inputs.filter((it) => !when.accepts(defaults.fill(structuredClone(it)))) : inputs;
    if (!first) throw new CheckSkipped('A person must confirm each of these calls. Give an example that needs none.');
    return [first, ...rest];
  }

  /** Valid arguments, for a check that needs them. They go only where they can do no harm. */
  validInputs(): [JsonObject, ...JsonObject[]] {
    const { target } = this.session;
    const reason = target.inside ? undefined : target.whyNotReal(this.tool);
    if (reason) throw new CheckSkipped(reason);
    const [first, ...rest] = this.inputs.valid;
    if (!first) throw new CheckSkipped('No valid arguments could be made up. Give the tool an example.');
    return [first, ...rest];
  }

  call(credential: Credential | undefined, input: unknown, route = this.route, key?: string): Promise<Answer> {
    const { name, class: kind } = this.tool;
    return this.session.call(name, input, {
      secret: credential?.secret,
      idempotencyKey: key ?? (kind === 'read' ? undefined : randomUUID()),
      route,
      // The server's own mode may give this name to another tool.
      mode: META_NAMES.has(name) ? 'all' : undefined,
    });
  }

  /** Calls with each input, and ends the check with the smallest valid input that has a fault like the first one's. */
  async forAll(
    credential: Credential,
    inputs: JsonObject[],
    faultOf: (answer: Answer) => string | undefined,
  ): Promise<void> {
    const attempt = async (input: unknown) => {
      const answer = await this.call(credential, input);
      const fault = faultOf(answer);
      return fault === undefined ? undefined : new CheckFailed(fault, answer);
    };
    for (const input of inputs) {
      let broken = await attempt(input);
      if (!broken) continue;
      let candidates = simpler(input);
      for (let tries = 0, next = candidates.next(); !next.done && tries < MAX_SHRINKS; next = candidates.next()) {
        // Each try of a call that timed out would take as long.
        if (broken.answer?.code === 'timeout') break;
        if (!this.inputs.source.validator.accepts(next.value)) continue;
        tries++;
        const smaller = await attempt(next.value);
        if (smaller && smaller.answer?.status === broken.answer?.status)
          [broken, candidates] = [smaller, simpler(next.value)];
      }
      throw broken;
    }
  }

  /** An answer in a few words, with what the log says of it. */
  describe(answer: Answer): string {
    const logged = this.session.target.inside?.errorOf(answer.headers.get('x-request-id') ?? '');
    return logged ? `${answer.status}: ${logged}` : summary(answer);
  }
}

export function expectCode(answer: Answer, code: string, situation: string): void {
  if (answer.code !== code)
    throw new CheckFailed(
      `${situation} must be refused with ${code}, and the server answered ${summary(answer)}`,
      answer,
    );
}

/** Whether the arguments themselves were refused, and not the call by the tool. */
export function refusesArguments({ code, message }: Answer): boolean {
  return code === 'unprocessable' && message.startsWith(INVALID_ARGUMENTS);
}
