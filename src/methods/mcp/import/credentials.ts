import { actsAsCaller } from '../../../catalog/api.js';
import type { ImportContext } from '../../../importers/imported.js';
import { Outbound } from '../../../outbound/client.js';
import type { Secrets } from '../../../outbound/secrets.js';
import { Service } from '../../../outbound/service.js';

interface Credentials {
  url: URL;
  headers: Record<string, string>;
  /** What to do if they are refused. */
  advice: string;
}

/** The API's own credentials, if the source is its server and they can be had. Otherwise `MCP_TOKEN`. */
export async function credentialsFor({ source, declared }: ImportContext, secrets: Secrets): Promise<Credentials> {
  const url = new URL(source);
  secrets.noteIn(url);
  let advice = 'If it needs a token, set MCP_TOKEN.';
  try {
    const service = new Service(declared, new Outbound(new Set(), undefined), secrets, 'project');
    if (service.base?.origin === url.origin) {
      const { headers, query = [] } = await service.authorised({}, async (it) => it);
      for (const [name, value] of query) url.searchParams.set(name, value);
      return { url, headers, advice: 'Check the "auth" of its API in toolc.yaml.' };
    }
  } catch (error) {
    // A variable is not set, or the token is each person's own.
    if (!actsAsCaller(declared)) advice = `${(error as Error).message} ${advice}`;
  }
  const token = secrets.note(process.env.MCP_TOKEN?.trim() ?? '');
  return { url, headers: token ? { authorization: `Bearer ${token}` } : {}, advice };
}
