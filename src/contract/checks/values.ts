// Checks of what goes into a tool and what comes out.
import { canonicalJson, valueAt } from '../../base/json.js';
import { show, showPath } from '../../base/words.js';
import { offersOf } from '../../exports/lists.js';
import { showProblems } from '../../schema/problems.js';
import { Validator } from '../../schema/validator.js';
import { NEVER_VALID, type Probe, refusesArguments } from './probe.js';
import type { Answer } from './requests.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';

/** What a handler may answer valid arguments with, other than a result. */
const FAIR_REFUSALS = ['unprocessable', 'forbidden', 'reauth_required', 'connect_required', 'input_required'];

/** Makes the function that says what is wrong with the answer to valid arguments. */
function resultJudge(probe: Probe): (answer: Answer) => string | undefined {
  const { tool, session, route } = probe;
  const output = tool.output && new Validator(tool.output, { shared: session.catalog.schemas });
  return (answer) => {
    if (answer.code === 'not_implemented') throw new CheckSkipped(answer.message);
    if (refusesArguments(answer)) return `Valid arguments were refused: ${answer.message}`;
    if (answer.status !== 200)
      return FAIR_REFUSALS.includes(answer.code ?? '') ? undefined : `Valid arguments gave ${probe.describe(answer)}`;
    const problems = output?.problems(valueAt(answer.body, route === 'agent' ? ['data', 'result'] : ['data']) ?? null);
    return problems?.length ? `The result breaks the output schema: ${showProblems(problems, 'it')}.` : undefined;
  };
}

export async function examples(probe: Probe): Promise<void> {
  const inputs = (probe.tool.examples ?? []).map((example) => example.input);
  if (inputs.length === 0) throw new CheckSkipped('It has no examples.');
  const credential = await probe.permitted('real');
  probe.validInputs();
  // A mock stands in for a handler that must not run, and not for one that cannot.
  const reason = probe.tool.class === 'read' && probe.session.target.whyNotReal(probe.tool);
  if (reason) throw new CheckSkipped(reason);
  let refused: Answer | undefined;
  const judge = resultJudge(probe);
  for (const input of probe.unconfirmed(inputs)) {
    const answer = await probe.call(credential, input);
    const fault = judge(answer);
    if (fault) throw new CheckFailed(fault, answer);
    if (answer.status !== 200) refused ??= answer;
  }
  if (refused)
    throw new CheckSkipped(`The handler refused an example, so it gave no result to check: ${summary(refused)}`);
}

export async function validInput(probe: Probe): Promise<void> {
  await probe.forAll(await probe.permitted(), probe.validInputs(), (answer) => {
    const isRefused = refusesArguments(answer) || [400, 401, 404, 413].includes(answer.status);
    return isRefused ? `Valid arguments were refused with ${summary(answer)}` : undefined;
  });
}

export async function invalidInput(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const credential = await probe.permitted();
  const first = await probe.call(credential, NEVER_VALID);
  if (!refusesArguments(first)) throw new CheckFailed(`Arguments that are not an object gave ${summary(first)}`, first);
  if (!session.target.inside && tool.class !== 'read') {
    const listed = (await session.list(credential, 'ayinbox')).items.get(tool.name)?.item;
    if (canonicalJson(listed?.input_schema ?? null) !== canonicalJson(expectedSchema(probe))) {
      throw new CheckSkipped(
        "The server's schema differs from this one, so arguments that are invalid here could run there.",
      );
    }
  }
  for (const { input, path } of probe.inputs.invalid) {
    const answer = await probe.call(credential, input);
    const place = showPath(path);
    if (answer.status !== 422 || !refusesArguments(answer))
      throw new CheckFailed(
        `A wrong ${place || 'set of arguments'} must be a 422, and gave ${summary(answer)}`,
        answer,
      );
    if (!answer.message.includes(place))
      throw new CheckFailed(`The 422 does not name ${place}: ${show(answer.message)}`, answer);
  }
}

function expectedSchema({ tool, session: { catalog } }: Probe): unknown {
  return JSON.parse(JSON.stringify(offersOf([tool], catalog, 'mcp').next().value.schema));
}

export async function output(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const reason = session.target.whyNotReal(tool);
  if (reason) throw new CheckSkipped(reason);
  const judge = resultJudge(probe);
  let hadResult = false;
  await probe.forAll(await probe.permitted('real'), probe.unconfirmed(probe.validInputs()), (answer) => {
    hadResult ||= answer.status === 200;
    return judge(answer);
  });
  if (!hadResult) throw new CheckSkipped('The handler refused every call. Give the tool an example that it answers.');
}
