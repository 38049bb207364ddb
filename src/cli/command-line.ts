// Every run loads this file, `--help` too, so it imports next to nothing.
import yargs, { type Argv } from 'yargs';
import { SetupError } from '../base/setup-error.js';
import { VERSION } from '../base/version.js';
import { EXPORT_NAMES } from '../dialects/formats.js';
import type { ExitCode } from './exit-code.js';
import { flag, format, names, preset, scopes, tableFormat, text, toolsets } from './options.js';

/** Loads a command's file only when it is the one that runs. */
function lazy<Options>(load: () => Promise<(options: Options) => Promise<ExitCode>>) {
  return async (options: Options & { cwd?: string }): Promise<void> => {
    if (options.cwd !== undefined) process.chdir(options.cwd);
    process.exitCode = await (await load())(options);
  };
}

const role = { ...text('A role from toolc.yaml'), demandOption: true } as const;
const passwordStdin = flag('Read the password from stdin, and make none up');
const merging = {
  overwrite: flag("Where you and the source changed the same thing, take the source's side"),
  'dry-run': flag('Report what would change, and write nothing'),
  verbose: flag('List every change, conflict and note'),
};
const withEmail = <T>(command: Argv<T>) => command.positional('email', { type: 'string', demandOption: true });
const withFile = <T>(command: Argv<T>) => command.positional('file', { type: 'string', demandOption: true });

export const commandLine = yargs()
  .scriptName('toolc')
  .usage('$0 <command>\n\nCompile YAML tool definitions, and serve them to agents.')
  .option('cwd', text('Run as if started in this folder'))
  .command(
    'init [dir]',
    'Start a project',
    (command) => command.positional('dir', { type: 'string', default: '.' }),
    lazy(async () => (await import('./commands/init.js')).init),
  )
  .command(
    'check',
    'Validate definitions and inspect handlers',
    { format, verbose: flag('List every note, where those of a kind are otherwise counted') },
    lazy(async () => (await import('./commands/check.js')).check),
  )
  .command(
    'generate',
    'Write generated/ and missing handler stubs',
    { check: flag('Write nothing, and fail if anything is out of date'), format },
    lazy(async () => (await import('./commands/generate.js')).generate),
  )
  .command(
    'export <name>',
    "Print the tools in a provider's format",
    (command) =>
      command.positional('name', { choices: EXPORT_NAMES, demandOption: true }).options({ toolsets, preset }),
    lazy(async () => (await import('./commands/export.js')).printExport),
  )
  .command(
    'serve',
    'Compile in memory and serve',
    {
      port: { ...text('The port; 0 picks a free one [8787]'), conflicts: 'stdio' },
      host: { ...text('The address to listen on [127.0.0.1]'), conflicts: 'stdio' },
      mock: flag('Answer every tool from its examples or its output schema, and run no handler'),
      stdio: flag('Speak MCP on stdin and stdout, as the key in TOOLC_API_KEY or with --preset or --scopes'),
      scopes: { ...scopes, implies: 'stdio', conflicts: 'preset' },
      preset: { ...preset, implies: 'stdio' },
      toolsets: { ...toolsets, implies: 'stdio' },
      format: { ...text("The provider whose dialect the tools' schemas are in"), implies: 'stdio' },
      strict: { ...flag("That provider's strict dialect"), implies: 'format' },
    },
    lazy(async () => (await import('./commands/serve.js')).serve),
  )
  .command(
    'dev',
    'Generate, serve with the console, and reload on each change',
    { port: text('The port; 0 picks a free one [8787]') },
    lazy(async () => (await import('./commands/dev.js')).dev),
  )
  .command(
    'build',
    'Write a server that plain node runs',
    { out: text('The folder for server.js [build]') },
    lazy(async () => (await import('./commands/build.js')).build),
  )
  .command(
    'test',
    "Check every tool's contract, in this process or on a deployed server",
    {
      seed: text('Chooses the generated arguments [1]'),
      url: text('Check this server, with the key in TOOLC_API_KEY'),
      org: { ...text('The organization that the calls are made for [default]'), conflicts: 'url' },
      'allow-writes': flag("Run write tools' real handlers, in this process"),
      'allow-network': flag('Run tools that have an execution method, and so may call a service'),
      format,
    },
    lazy(async () => (await import('./commands/test.js')).test),
  )
  .command(
    'breaking',
    'Find changes that break an agent or hand it more power',
    {
      against: { ...text('A git ref, or a catalog.json'), demandOption: true },
      format: { ...format, choices: [...format.choices, 'markdown'] as const },
      accept: flag('Write the fingerprints of the failing changes to breaking.accept in toolc.yaml'),
      verbose: flag('List every change, where those of a kind are otherwise counted'),
    },
    lazy(async () => (await import('./commands/breaking.js')).breaking),
  )
  .command(
    'budget',
    'Count the tokens that the tools cost',
    { preset, toolsets, format },
    lazy(async () => (await import('./commands/budget.js')).budget),
  )
  .command('import', "Write tools for an existing API's operations, or update them", (imports) =>
    imports
      .command(
        '$0 <kind> <source>',
        "Write tools for an existing API's operations",
        (command) =>
          command
            .positional('kind', {
              choices: ['openapi', 'graphql', 'wsdl', 'proto', 'mcp'] as const,
              demandOption: true,
            })
            .positional('source', { type: 'string', describe: 'A file or a URL', demandOption: true })
            .options({
              api: text("The API's name in toolc.yaml, and its folder under tools/"),
              'base-url': text('Where the API is served, in place of what the source says'),
              include: names('Only operations whose name or path matches this pattern; may be repeated'),
              exclude: names('No operation whose name or path matches this pattern; may be repeated'),
              tag: names('Only operations with this tag; may be repeated'),
              writes: flag('Make operations that change something write tools, and not operator tools'),
              add: flag('Also write the tools that were deleted'),
              ...merging,
            }),
        lazy(async () => (await import('./commands/import.js')).importTools),
      )
      .command(
        'update [api]',
        'Import the saved sources again, and keep your edits',
        (command) =>
          command.positional('api', { type: 'string', describe: 'Only this API' }).options({
            add: flag('Write tools for new operations, which are otherwise only listed'),
            include: { ...names('Add only operations that match this pattern, deleted ones too'), implies: 'add' },
            check: {
              ...flag('Write nothing, and fail if the source breaks a tool or exposes more'),
              conflicts: ['add', 'dry-run'],
            },
            ...merging,
          }),
        lazy(async () => (await import('./commands/import-update.js')).updateImports),
      ),
  )
  .command('keys', 'Create, list and revoke API keys', (keys) =>
    keys
      .command(
        'create',
        'Mint a key and print its secret',
        {
          scopes: { ...scopes, conflicts: 'preset' },
          preset,
          name: text('What the key is for'),
          org: text('Its organization [default]'),
          expires: text('Its lifetime, such as 90d'),
          rate: text('Requests a minute [600]'),
          limit: names('Confine it to a resource, as in mailbox=ID; may be repeated'),
          'can-send': flag('Let it run send tools on /v1/actions. Never give such a key to a model'),
        },
        lazy(async () => (await import('./commands/keys.js')).create),
      )
      .command(
        'list',
        'List the keys',
        { format: tableFormat },
        lazy(async () => (await import('./commands/keys.js')).list),
      )
      .command(
        'revoke <id>',
        'Stop a key from working',
        (command) => command.positional('id', { type: 'string', demandOption: true }),
        lazy(async () => (await import('./commands/keys.js')).revoke),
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
            org: text('Their organization [default]'),
            'password-stdin': passwordStdin,
          }),
        lazy(async () => (await import('./commands/users.js')).add),
      )
      .command(
        'list',
        'List the people',
        { format: tableFormat },
        lazy(async () => (await import('./commands/users.js')).list),
      )
      .command(
        'set-role <email> [role]',
        "Change a person's role, which their tokens follow",
        (command) => withEmail(command).options({ role }),
        lazy(async () => (await import('./commands/users.js')).setRole),
      )
      .command(
        'reset-password <email>',
        'Print a new password, and end their sessions and grants',
        (command) => withEmail(command).options({ 'password-stdin': passwordStdin }),
        lazy(async () => (await import('./commands/users.js')).resetPassword),
      )
      .command(
        'remove <email>',
        'Remove a person, and end their grants',
        withEmail,
        lazy(async () => (await import('./commands/users.js')).remove),
      )
      .demandCommand(1, 'Name what to do with users.'),
  )
  .command(
    'audit',
    'Show the record of calls and refusals',
    {
      since: text('Only since a duration ago, such as 24h, or a date'),
      org: text('Only this organization'),
      key: text('Only the credential with this id'),
      tool: text('Only this tool'),
      outcome: text("Only this outcome: ok, replayed or an error's code"),
      request: text('Only the request with this id'),
      limit: text('How many of the newest records [100]'),
      format: tableFormat,
    },
    lazy(async () => (await import('./commands/audit.js')).audit),
  )
  .command(
    'backup <file>',
    'Write the store to a new file, while servers go on using it',
    withFile,
    lazy(async () => (await import('./commands/backup.js')).backup),
  )
  .command(
    'restore <file>',
    'Fill an empty store from a backup',
    withFile,
    lazy(async () => (await import('./commands/backup.js')).restore),
  )
  .command('secret', 'Replace a lost TOOLC_SECRET', (secret) =>
    secret
      .command(
        'reset',
        'Have the store take this TOOLC_SECRET. Stored credentials must then be sent again',
        {},
        lazy(async () => (await import('./commands/secret.js')).reset),
      )
      .demandCommand(1, 'Name what to do with the secret.'),
  )
  .demandCommand(1, 'Name a command.')
  .recommendCommands()
  .strict()
  .locale('en')
  .version(VERSION)
  .alias('h', 'help')
  .wrap(Math.min(110, process.stdout.columns ?? 110))
  .fail((message, error) => {
    throw message ? new SetupError(`${message}\nRun "toolc --help" for usage.`) : error;
  });
