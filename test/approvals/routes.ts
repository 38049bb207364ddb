import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { keyed } from '../store/support/deployment.js';
import { assistant, Browser } from '../support/oauth.js';
import { CLI } from '../support/project.js';
import { ALL_SCOPES } from '../tools-api/tenants.js';
import { ENV, openShop } from './shop.js';

export function routes(project, store) {
  test('a model with every scope that can be granted cannot make a proposal run, by any route', async () => {
    const shop = await openShop(project, store);
    const scopes = ['--scopes', `WORK,REFUND,RULE,TOOLS_AUDIT,${ALL_SCOPES}`];
    const key = (await shop.toolc('keys', 'create', ...scopes)).stdout.trim();
    const app = await assistant(shop.url, shop.route).register();
    const token = (await app.connect(shop.admin, { scope: 'WORK REFUND RULE' }, ['WORK', 'REFUND', 'RULE']))
      .access_token;
    const toolIds = (await shop.as(key).get('/organizations/default/tools')).body.data.tools;
    const stdio = new Client({ name: 'model', version: '1' });
    onTestFinished(() => stdio.close());
    const env = { ...ENV, ...shop.database.env, RUNS: shop.runsFile, TOOLC_API_KEY: key };
    const args = [CLI, 'serve', '--stdio', '--cwd', project.dir];
    await stdio.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));

    for (const [name, credential] of [key, token].flatMap((it) => [
      ['refund', it],
      ['rotate', it],
    ])) {
      const api = shop.as(credential);
      const post = (path, body, headers = {}) => api.send('POST', path, body, headers);
      const made = (await api.call(`propose_${name}`, { id: 'a' })).body.data.result;
      const { proposal_id } = made;
      const [input, asProposal] = [{ id: 'a' }, keyed(proposal_id)];
      const mcp = (query, params) => post(`/v1/mcp${query}`, { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
      const { id } = toolIds.find((it) => it.name === name);
      const refused = [
        await api.call(name, input, asProposal),
        await api.action(name, input, asProposal),
        await post(`/v1/ai/tools/${name}/call?surface=approval`, input),
        await post('/v1/ai/tools/call_write_tool/call?mode=search', { name, arguments: input }),
        await post('/v1/ai/tools/run_code/call?mode=code', { code: `return await tools.${name}({ id: 'a' });` }),
        await post(`/organizations/default/tools/${id}/execute`, { parameters: input }, asProposal),
        await post(`/console/api/tools/${name}`, input, asProposal),
        await api.call('get_proposal', { proposal_id, status: 'done' }),
      ];
      expect(refused.map(({ status }) => status)).toEqual([404, 404, 404, 404, 422, 404, 401, 422]);
      expect((await mcp('', { name, arguments: input })).text).toContain('no such tool');
      const inner = { name: 'call_write_tool', arguments: { name, arguments: input } };
      expect((await mcp('?mode=search', inner)).text).toContain('no such tool');
      const overStdio = await stdio.callTool({ name, arguments: input }).then(JSON.stringify, String);
      expect(overStdio).toContain('no such tool');

      // It is given all that a stranger's browser would be: the page's cookies and its form token.
      const browser = new Browser(shop.url, shop.route, { authorization: `Bearer ${credential}` });
      const page = await browser.open(made.review_url);
      expect(page.text).toContain('name="password"');
      await browser.submit(page, { decision: 'allow' });
      await browser.submit(page, { decision: 'allow', email: shop.admin.email, password: credential });
      expect((await api.call('get_proposal', { proposal_id })).body.data.result.status).toBe('pending');
    }
    expect(shop.runs()).toEqual([]);

    const { structuredContent, content } = await stdio.callTool({ name: 'propose_refund', arguments: { id: 'b' } });
    const [path] = /\/v1\/confirm\/\w+/.exec(JSON.stringify([structuredContent, content]));
    await shop.decide(shop.url + path, 'allow');
    expect(shop.runs().map(({ id }) => id)).toEqual(['b']);
  });
}
