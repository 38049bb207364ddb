// PostgreSQL's extended protocol, by way of pg's interface for custom queries. Its own would take a round trip for each
// statement of a transaction, and fetch every row.
import { hash } from 'node:crypto';
import type pg from 'pg';

/** The part of pg's connection that sends messages. Its published types are out of date. */
export interface Wire {
  parse(message: { name?: string; text: string; types?: number[] }): void;
  bind(message: { statement?: string; values?: (string | null)[] }): void;
  describe(message: { type: 'S' | 'P' }): void;
  execute(message: { rows?: number }): void;
  close(message: { type: 'S'; name: string }): void;
  query(text: string): void;
  sync(): void;
}

export interface Listener {
  onParameters?(types: number[]): void;
  onColumns?(columns: pg.FieldDef[]): void;
  onRow?(cells: (string | null)[], bytes: number): void;
  /** A statement has ended. It has no tag if it stopped at its limit of rows. */
  onEnd?(tag?: string): void;
}

/** Sends the messages in one packet, and resolves once all are answered. */
export function exchange(client: pg.Client, send: (wire: Wire) => void, listener: Listener): Promise<void> {
  // pg hands this message to no query.
  const onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }) => listener.onParameters?.(dataTypeIDs);
  client.connection.on('parameterDescription', onParameters);
  return new Promise<void>((resolve, reject) => {
    const query = {
      submit(connection: pg.Connection) {
        connection.stream.cork();
        send(connection as unknown as Wire);
        connection.stream.uncork();
      },
      handleRowDescription: ({ fields }: { fields: pg.FieldDef[] }) => listener.onColumns?.(fields),
      handleDataRow: (row: { fields: (string | null)[]; length: number }) => listener.onRow?.(row.fields, row.length),
      handleCommandComplete: ({ text }: { text: string }) => listener.onEnd?.(text),
      handlePortalSuspended: () => listener.onEnd?.(),
      handleEmptyQuery: () => listener.onEnd?.(),
      handleError: reject,
      handleReadyForQuery: () => resolve(),
    };
    client.query(query);
  }).finally(() => client.connection.off('parameterDescription', onParameters));
}

export interface Command {
  /** It follows from the rest, so that behind a pooler no other statement can have it. */
  name: string;
  text: string;
  types: number[];
}

export function commandOf(text: string, types: number[] = []): Command {
  return { name: `toolc_${hash('sha256', `${types}:${text}`).slice(0, 32)}`, text, types };
}

/** `prepared` are the names that the connection has. Without it, the command is parsed anew and not kept. */
export function bind(wire: Wire, command: Command, prepared?: Set<string>, values?: (string | null)[]): void {
  const name = prepared ? command.name : '';
  if (!prepared?.has(name)) {
    // To close a statement that does not exist is no error, and to prepare one twice is.
    if (prepared) wire.close({ type: 'S', name });
    wire.parse({ ...command, name });
    prepared?.add(name);
  }
  wire.bind({ statement: name, values });
}

export function askTypes(wire: Wire, text: string): void {
  wire.parse({ text });
  wire.describe({ type: 'S' });
}

/** The types of a statement's parameters and columns. It is not run. */
export async function describe(
  client: pg.Client,
  text: string,
): Promise<{ parameters: number[]; columns: pg.FieldDef[] }> {
  const types = { parameters: [] as number[], columns: [] as pg.FieldDef[] };
  const send = (wire: Wire) => {
    askTypes(wire, text);
    wire.sync();
  };
  await exchange(client, send, {
    onParameters(parameters) {
      types.parameters = parameters;
    },
    onColumns(columns) {
      types.columns = columns;
    },
  });
  return types;
}
