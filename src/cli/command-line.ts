// Every run loads this file, `--help` too, so it imports next to nothing.
import { EXPORT_NAMES } from '../dialects/formats.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../search/limits.js';
import { addAdminCommands } from './admin-commands.js';
import { flag, format, mode, names, org, preset, scopes, tableFormat, text, toolsets } from './options.js';
import { lazy, program } from './program.js';

const merging = {
  overwrite: flag("Where you and the source changed the same thing, take the source's side"),
  'dry-run': flag('Report what would change, and write nothing'),
  verbose: flag('List every change, conflict and note'),
};

const projectCommands = program('toolc')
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
      command.positional('name', { choices: EXPORT_NAMES, demandOption: true }).options({
        toolsets,
        preset,
        mode: mode('all'),
        defer: flag("The provider's deferred form, in which it searches the tools itself"),
      }),
    lazy(async () => (await import('./commands/export.js')).printExport),
  )
  .command(
    'search [words..]',
    'Find the tools that a model would, the best match first',
    (command) =>
      command.positional('words', { type: 'string', array: true }).options({
        toolsets,
        preset,
        limit: text(`How many, up to ${MAX_LIMIT} [${DEFAULT_LIMIT}]`),
        format: tableFormat,
        json: flag('The same as --format json'),
      }),
    lazy(async () => (await import('./commands/search.js')).search),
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
      mode: { ...mode("toolc.yaml's"), implies: 'stdio' },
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
    'Write a folder that is the whole deployment',
    { out: text('The folder [build]') },
    lazy(async () => (await import('./commands/build.js')).build),
  )
  .command(
    'test',
    "Check every tool's contract, in this process or on a deployed server",
    {
      seed: text('Chooses the generated arguments [1]'),
      url: text('Check this server, with the key in TOOLC_API_KEY'),
      org: { ...org('The organization that the calls are made for [default]'), conflicts: 'url' },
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
    { preset, toolsets, mode: mode("toolc.yaml's"), format },
    lazy(async () => (await import('./commands/budget.js')).budget),
  )
  .command('import', "Write tools for an existing API's operations, or update them", (imports) =>
    imports
      .command(
        '$0 <kind> [source]',
        "Write tools for an existing API's operations",
        async (command) =>
          command
            .parserConfiguration({ 'populate--': true, 'parse-positional-numbers': false })
            .positional('kind', {
              choices: (await import('../methods/registry.js')).IMPORT_KINDS,
              demandOption: true,
            })
            .positional('source', { type: 'string', describe: 'A file or a URL' })
            .options({
              api: text("The API's name in toolc.yaml, and its folder under tools/"),
              database: text("For sql: the database's name in toolc.yaml, and its folder under tools/"),
              'base-url': text('Where the API is served, in place of what the source says'),
              command: {
                type: 'string',
                array: true,
                describe: 'For mcp, in place of a source: what starts the server, in quotes or after --',
              },
              env: names('The name of a variable that the command is given; may be repeated'),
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
  );

export const commandLine = addAdminCommands(projectCommands, async () =>
  (await import('./project-deployment.js')).projectDeployment(),
);
