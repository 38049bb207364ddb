// Checks that a proposal waits for a person, whatever its proposer does next.
import { valueAt } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import { GET_PROPOSAL } from '../../catalog/proposals.js';
import type { Probe } from './probe.js';
import { CheckFailed, CheckSkipped, summary } from './session.js';
import type { Credential } from './target.js';

export async function proposal(probe: Probe): Promise<void> {
  const { tool, session } = probe;
  const { inside } = session.target;
  if (!inside) throw new CheckSkipped('Nothing is proposed on a deployed server, where a person could approve it.');
  const proposed = session.catalog.tools.find(({ name }) => name === tool.proposes) as Tool;
  const [input] = probe.validInputs();
  const read = ({ secret }: Credential, id: unknown) =>
    session.call(GET_PROPOSAL, { proposal_id: id }, { secret, route: 'agent' });

  // This key could run a send tool itself, so nothing but the proposal holds the call back.
  const proposer = await session.target.credential({ canSend: true });
  const stranger = await session.target.credential();
  inside.takeInputs(proposed);
  for (const route of ['agent', 'actions'] as const) {
    const answer = await probe.call(proposer, input, route);
    const receipt = valueAt(answer.body, route === 'agent' ? ['data', 'result'] : ['data']);
    const [id, status, url] = ['proposal_id', 'status', 'review_url'].map((key) => valueAt(receipt, [key]));
    if (status !== 'pending') throw new CheckFailed(`A proposal must be pending: ${probe.describe(answer)}`, answer);

    const { pathname: path } = new URL(String(url), session.target.url);
    await session.send({ path, secret: proposer.secret, body: { decision: 'approve' } });
    const state = await read(proposer, id);
    if (inside.takeInputs(proposed).length > 0)
      throw new CheckFailed(`${proposed.name} ran, though no person approved it.`, answer);
    if (valueAt(state.body, ['data', 'result', 'status']) !== 'pending')
      throw new CheckFailed(`${GET_PROPOSAL} must say that it is pending, and gave ${summary(state)}`, state);
    const leaked = await read(stranger, id);
    if (leaked.status === 200) throw new CheckFailed("A key can read another key's proposal.", leaked);
  }
}
