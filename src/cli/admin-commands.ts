// The commands that work on a store. `toolc` has them, and so has a build's `server.js`.
import type { Argv } from 'yargs';
import type { Deployment } from './deployment.js';
import type { ExitCode } from './exit-code.js';
import { flag, names, org, preset, scopes, tableFormat, text } from './options.js';
import { lazy } from './program.js';

const role = { ...text('A role from toolc.yaml'), demandOption: true } as const;
const passwordStdin = flag('Read the password from stdin, and make none up');
const withEmail = <T>(command: Argv<T>) => command.positional('email', { type: 'string', demandOption: true });
const withFile = <T>(command: Argv<T>) => command.positional('file', { type: 'string', demandOption: true });

/** `find` is asked once a command has been chosen, and `--cwd` has been followed. */
export function addAdminCommands<T>(program: Argv<T>, find: () => Promise<Deployment>): Argv<T> {
  const administer = <Options>(load: () => Promise<(options: Options, deployment: Deployment) => Promise<ExitCode>>) =>
    lazy(async () => async (options: Options) => (await load())(options, await find()));

  return program
    .command('keys', 'Create, list and revoke API keys', (keys) =>
      keys
        .command(
          'create',
          'Mint a key and print its secret',
          {
            scopes: { ...scopes, conflicts: 'preset' },
            preset,
            name: text('What the key is for'),
            org: org('Its organization [default]'),
            user: text('The email address of the person for whom it acts'),
            expires: text('Its lifetime, such as 90d'),
            rate: text('Requests a minute [600]'),
            limit: names('Confine it to a resource, as in mailbox=ID; may be repeated'),
            'can-send': flag('Let it run send tools on /v1/actions. Never give such a key to a model'),
          },
          administer(async () => (await import('./commands/keys.js')).create),
        )
        .command(
          'list',
          'List the keys',
          { format: tableFormat },
          administer(async () => (await import('./commands/keys.js')).list),
        )
        .command(
          'revoke <id>',
          'Stop a key from working',
          (command) => command.positional('id', { type: 'string', demandOption: true }),
          administer(async () => (await import('./commands/keys.js')).revoke),
        )
        .demandCommand(1, 'Name what to do with keys.'),
    )
    .command('users', 'Add, list, change and remove the people who can sign in', (users) =>
      users
        .command(
          'add <email>',
          'Add a person, and print a password for them',
          (command) =>
            withEmail(command).options({
              role,
              org: org('Their organization [default]'),
              'password-stdin': passwordStdin,
            }),
          administer(async () => (await import('./commands/users.js')).add),
        )
        .command(
          'list',
          'List the people',
          { format: tableFormat },
          administer(async () => (await import('./commands/users.js')).list),
        )
        .command(
          'set-role <email> [role]',
          "Change a person's role, which their tokens follow",
          (command) => withEmail(command).options({ role }),
          administer(async () => (await import('./commands/users.js')).setRole),
        )
        .command(
          'reset-password <email>',
          'Print a new password, and end their sessions and grants',
          (command) => withEmail(command).options({ 'password-stdin': passwordStdin }),
          administer(async () => (await import('./commands/users.js')).resetPassword),
        )
        .command(
          'remove <email>',
          'Remove a person, and end their grants, keys and connections',
          withEmail,
          administer(async () => (await import('./commands/users.js')).remove),
        )
        .demandCommand(1, 'Name what to do with users.'),
    )
    .command('grants', 'List and revoke the access that people have given their assistants', (grants) =>
      grants
        .command(
          'list',
          'List the grants, newest first',
          {
            org: org('Only this organization'),
            user: text("Only this person's, by address or subject"),
            format: tableFormat,
          },
          administer(async () => (await import('./commands/grants.js')).list),
        )
        .command(
          'revoke <id>',
          'Disconnect an assistant',
          (command) => command.positional('id', { type: 'string', demandOption: true }),
          administer(async () => (await import('./commands/grants.js')).revoke),
        )
        .demandCommand(1, 'Name what to do with grants.'),
    )
    .command(
      'audit',
      'Show the record of calls and refusals',
      {
        since: text('Only since a duration ago, such as 24h, or a date'),
        org: org('Only this organization'),
        key: text('Only the credential with this id'),
        tool: text('Only this tool'),
        outcome: text("Only this outcome: ok, replayed or an error's code"),
        request: text('Only the request with this id'),
        limit: text('How many of the newest records [100]'),
        format: tableFormat,
      },
      administer(async () => (await import('./commands/audit.js')).audit),
    )
    .command(
      'backup <file>',
      'Write the store to a new file, while servers go on using it',
      withFile,
      administer(async () => (await import('./commands/backup.js')).backup),
    )
    .command(
      'restore <file>',
      'Fill an empty store from a backup',
      withFile,
      administer(async () => (await import('./commands/backup.js')).restore),
    )
    .command('secret', 'Replace a lost TOOLC_SECRET', (secret) =>
      secret
        .command(
          'reset',
          'Have the store take this TOOLC_SECRET. Stored credentials must then be sent again',
          {},
          administer(async () => (await import('./commands/secret.js')).reset),
        )
        .demandCommand(1, 'Name what to do with the secret.'),
    );
}
