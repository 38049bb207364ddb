import { getOwn } from '../../base/json.js';
import { listOf, show, suggest } from '../../base/words.js';
import type { MethodCheck } from '../check-context.js';
import type { SqlConfig } from './config.js';
import { parseStatement } from './statement.js';

const OF_TRANSACTIONS = /^(begin|start|commit|end|rollback|abort|savepoint|release|lock)\b/;
const OF_SESSIONS =
  /^(set|reset|discard|prepare|execute|deallocate|declare|fetch|move|close|listen|unlisten|load|attach|detach|pragma|create( global| local)? temp(orary)?)\b/;
const UNFIT = /^(copy|vacuum)\b/;
const CHANGES = /^(insert|update|delete|merge|replace|truncate|create|alter|drop|grant|revoke|refresh)\b/;

export const check: MethodCheck<SqlConfig> = (config, { templates, connections, api, toolClass }) => {
  const { report, names } = templates;
  if (!getOwn(connections.databases, config.database))
    report(
      ['database'],
      `There is no database ${JSON.stringify(config.database)}.`,
      `${suggest(config.database, Object.keys(connections.databases ?? {}))} Databases are declared under "databases" in toolc.yaml.`,
    );
  if (api) report([], 'An sql tool connects to its database, so "api" would be ignored.', 'Remove "api".');

  const { tokens, parameters } = parseStatement(config.statement);
  const refuse = (message: string, hint: string) => report(['statement'], message, hint);
  const unclosed = tokens.find(({ kind }) => kind === 'unclosed');
  if (unclosed) return refuse(`${show(unclosed.text)} is never closed.`, 'Close the string, name or comment.');
  // Both databases would take it for the statement's end.
  if (config.statement.includes('\0')) return refuse('The statement holds a NUL character.', 'Remove it.');
  if (tokens.length === 0) return refuse('There is no statement.', 'Write one.');
  if (tokens.some(({ text }) => text === ';'))
    return refuse('A tool is one statement, and this has more.', 'Join them with "with", or call a function.');

  const opening = tokens.map(({ text }) => text.toLowerCase()).join(' ');
  const [ofTransaction, ofSession, unfit, change] = [OF_TRANSACTIONS, OF_SESSIONS, UNFIT, CHANGES].map(
    (pattern) => pattern.exec(opening)?.[0],
  );
  if (ofTransaction) refuse(`"${ofTransaction}" controls the transaction.`, 'Each call has a transaction of its own.');
  if (ofSession)
    refuse(`"${ofSession}" controls the session.`, "Calls share sessions. Put a setting on the database's role.");
  if (unfit) refuse(`"${unfit}" cannot be run by a tool.`, 'Write a handler.');
  if (change && toolClass === 'read') refuse(`A read tool cannot run "${change}".`, 'Give it the class write.');

  const positional = tokens.find(({ kind }) => kind === 'positional');
  if (positional) refuse(`${positional.text} names no argument.`, 'Write a parameter as :name.');
  for (const name of new Set(parameters))
    if (!names.includes(name)) refuse(`:${name} names no argument of this tool.`, suggest(name, names));
  const unused = names.filter((name) => !parameters.includes(name));
  if (unused.length > 0)
    refuse(
      `Nothing uses the argument ${listOf(unused, 'or')}, so it would be ignored.`,
      `Write :${unused[0]} in the statement, outside any quotes, or remove it from the input.`,
    );
};
