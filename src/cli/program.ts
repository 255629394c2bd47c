import { Argument, Command, Option } from 'commander';
import { CLIENT_NAMES } from '../client/client-setups.js';
import { VERSION } from '../common/version.js';
import { addAgentCommands } from './agent-commands.js';
import {
  fieldFilters,
  formatOption,
  from,
  languageOption,
  jsonObject,
  managing,
  managingContainer,
  positiveNumber,
  callingContainer,
  repeatable,
  scopeOption,
  withAccessLimits,
  withConnection,
  withOrganization,
  withOutput,
  withTableOptions,
} from './command-options.js';
import { addEventCommands } from './event-commands.js';
import { addLifecycleCommands, addScopeCommands } from './lifecycle-commands.js';
import { addOperatorCommands } from './operator-commands.js';
import { addSourceCommands } from './source-commands.js';
import { addTeamCommands } from './team-commands.js';

function addContainerCommands(container: Command): void {
  withOrganization(managing(container.command('create <name>')))
    .description('make a container with an admin key')
    .option('--enable <tool>', 'switch a tool on for MCP and REST (repeatable)', repeatable, [])
    .addOption(languageOption())
    .action(from(() => import('./commands/containers.js'), 'createCommand'));
  managing(container.command('list'))
    .description('list the containers')
    .action(from(() => import('./commands/containers.js'), 'listCommand'));

  addLifecycleCommands(container);
}

function addKeyCommands(key: Command): void {
  withAccessLimits(managingContainer(key.command('create', { isDefault: true })))
    .description('make a key and print it, once')
    .option('--name <name>', 'REST writes with this key get the source webhook:<name>', 'default')
    .addOption(scopeOption('bind it to a user or project, which it cannot leave'))
    .option('--days <days>', 'expire after this many days', positiveNumber)
    .addOption(
      new Option(
        '--operator',
        'an operator key, which manages the whole installation from another machine',
      ).conflicts(['level', 'tool', 'scope']),
    )
    .action(from(() => import('./commands/keys.js'), 'createCommand'));
  managingContainer(key.command('list'))
    .description('list the keys')
    .option('--operator', 'list the operator keys instead')
    .action(from(() => import('./commands/keys.js'), 'listCommand'));
  managingContainer(key.command('revoke <keyId>'))
    .description('revoke a key from the next request on')
    .action(from(() => import('./commands/keys.js'), 'revokeCommand'));
}

function addToolCommands(tool: Command): void {
  managingContainer(tool.command('list'))
    .description('show which tools are served')
    .action(from(() => import('./commands/tools.js'), 'listCommand'));
  for (const verb of ['enable', 'disable'] as const) {
    managingContainer(tool.command(`${verb} <tools...>`))
      .description(`${verb} tools`)
      .addOption(new Option('--transport <transport>', 'only there').choices(['mcp', 'rest']))
      .action(from(() => import('./commands/tools.js'), `${verb}Command`));
  }
}

function addContentCommands(program: Command): void {
  callingContainer(program.command('write [text...]'))
    .description('store a note, given as arguments or on standard input')
    .option('--tag <tag>', 'a label (repeatable)', repeatable)
    .option('--source <source>', 'where it came from')
    .option('--metadata <json>', 'a JSON object', jsonObject)
    .option('--object <name>', 'make it a record of this object')
    .option('--fields <json>', "the record's values, as a JSON object", jsonObject)
    .option('--id <uuid>', 'write, or replace, the entry with this id')
    .option('--entry-key <key>', 'the same, by a name of your choice')
    .option('--update', 'change only what is given; for new text on standard input, give "-"')
    .option('--supersedes <id>', 'an entry that this one makes outdated (repeatable)', repeatable)
    .option(
      '--rejects <id>',
      'an entry that it was wrongly found to outdate (repeatable)',
      repeatable,
    )
    .option('--similar', 'list earlier entries that it may outdate')
    .option('--at <time>', 'when it happened, in ISO 8601')
    .option('--wait', 'wait until it is indexed')
    .action(from(() => import('./commands/entries.js'), 'writeCommand'));

  callingContainer(program.command('search [query...]'))
    .description('search by meaning and by keyword, or list what passes --where')
    .option('-n, --limit <count>', 'matches to show', positiveNumber)
    .option('--offset <count>', 'matches to skip', positiveNumber)
    .option('--tag <tag>', 'only entries with this tag (repeatable)', repeatable)
    .option('--source <source>', 'only entries with this source')
    .option('--path-prefix <prefix>', 'only files whose path starts with this, such as docs/')
    .option(
      '--where <condition>',
      'such as project=ferry; also != > >= < <= and ~ for contains (repeatable)',
      fieldFilters,
    )
    .option('--min-score <score>', 'leave out matches that score lower', positiveNumber)
    .option('--max-tokens <count>', 'fit the JSON result to this many tokens', positiveNumber)
    .option('--after <time>', 'only entries from this time on')
    .option('--before <time>', 'only entries before this time')
    .option('--as-of <time>', 'answer as things stood at this time')
    .option('--history', 'show the earlier and later versions of each match')
    .action(from(() => import('./commands/entries.js'), 'searchCommand'));

  callingContainer(program.command('read <id>'))
    .description("print a document's text, by the id of its entry, a chunk or its file")
    .option('--page <number>', 'only this page or slide', positiveNumber)
    .option('--line <number>', 'start at this line of a text file', positiveNumber)
    .option('--seconds <number>', 'start at this time of subtitles', positiveNumber)
    .option('--inner-file <path>', 'only this attachment, or this file of an archive')
    .action(from(() => import('./commands/read.js'), 'readCommand'));

  callingContainer(program.command('query <sql>'))
    .description('run a SELECT over records; begin with "SELECT * FROM fields"')
    .option('-p, --param <value>', 'a value for the next ? (repeatable)', repeatable)
    .option('--csv', 'print CSV')
    .action(from(() => import('./commands/query.js'), 'queryCommand'));

  withTableOptions(callingContainer(program.command('upload <paths...>')))
    .description('upload files, folders and URLs, and wait until they are searchable')
    .option('--tag <tag>', 'a label for all their entries (repeatable)', repeatable)
    .option('--source <source>', 'where they came from; default: file:<name>')
    .option('--metadata <json>', 'a JSON object, shown with each entry', jsonObject)
    .option('--prefix <prefix>', 'give each a path under this folder, and replace what is there')
    .option('--no-wait', 'return once they are stored')
    .addOption(
      new Option(
        '--replace',
        'replace the stored file of each name; a shared name is refused',
      ).conflicts('prefix'),
    )
    .addOption(
      new Option('--replace-file <fileId>', 'replace this stored file').conflicts('replace'),
    )
    .action(from(() => import('./commands/upload.js'), 'uploadCommand'));

  withTableOptions(callingContainer(program.command('reprocess [fileIds...]')))
    .description('read files again: the named ones, or else the outdated and failed ones')
    .option('--select <kind>', 'outdated, failed, skipped or complete (repeatable)', repeatable)
    .option('--prefix <prefix>', 'only files whose path starts with this')
    .option('--dry-run', 'only list them')
    .option('--no-wait', 'return once they are queued')
    .action(from(() => import('./commands/reprocess.js'), 'reprocessCommand'));

  callingContainer(program.command('sync <folder>'))
    .description(
      'make the files under a prefix equal to a folder, and wait until they are searchable',
    )
    .option('--prefix <prefix>', "what their paths start with; default: the folder's name")
    .addOption(new Option('--watch', 'go on syncing as the folder changes').conflicts('dryRun'))
    .option('--dry-run', 'only print what would change')
    .option('-y, --yes', 'remove more than half of the files without asking')
    .option('--take-over', 'use a prefix that another folder or a source fills')
    .action(from(() => import('./commands/sync.js'), 'syncCommand'));

  callingContainer(program.command('status'))
    .description("show a container's counts and backlog")
    .action(from(() => import('./commands/entries.js'), 'statusCommand'));

  callingContainer(program.command('analyze'))
    .description('build the entity and provenance graphs for pending entries, and wait')
    .option('--full', 'analyse every entry again')
    .option('--no-wait', 'return once the pass is queued')
    .action(from(() => import('./commands/analyze.js'), 'analyzeCommand'));
}

function addWorkflowCommands(workflow: Command): void {
  callingContainer(workflow.command('list'))
    .description('list jobs, newest first')
    .option('--status <status>', 'queued, running, completed, failed or cancelled')
    .option('--type <type>', 'such as write or ingest_file')
    .option('-n, --limit <count>', 'jobs to show', positiveNumber)
    .option('--cursor <workflowId>', 'only jobs older than this one')
    .action(from(() => import('./commands/workflows.js'), 'listCommand'));
  for (const [verb, meaning] of [
    ['show', "show a job's steps and errors"],
    ['retry', 'run a failed job again'],
    ['cancel', 'stop any job but a write or a delete'],
  ] as const) {
    callingContainer(workflow.command(`${verb} <workflowId>`))
      .description(meaning)
      .option('--wait', 'wait until it ends')
      .action(from(() => import('./commands/workflows.js'), `${verb}Command`));
  }
}

function addClientCommands(program: Command): void {
  withConnection(program.command('mcp'))
    .description('serve a container over standard input and output, for MCP clients that need it')
    .addOption(formatOption("the form of results; default: the container's setting"))
    .action(from(() => import('./commands/mcp-bridge.js'), 'bridgeCommand'));

  callingContainer(program.command('connect'))
    .description("print a client's set-up; with a new key, unless --url names a container")
    .addArgument(new Argument('<client>').choices(Object.keys(CLIENT_NAMES)))
    .option('--name <name>', "what the client calls the container; default: the container's name")
    .addOption(
      formatOption("compact costs a model far fewer tokens; default: the container's setting"),
    )
    .action(from(() => import('./commands/connect.js'), 'connectCommand'));
}

/** Every command with its options. A command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('stowage')
    .description('A self-hosted context store for AI agents')
    .version(VERSION);

  withOutput(program.command('serve'))
    .description('run Stowage on this machine')
    .action(from(() => import('./commands/servers.js'), 'serveCommand'));

  const container = program.command('container').description('manage containers');
  addContainerCommands(container);
  addTeamCommands(program, container);
  addKeyCommands(program.command('key').description('manage API keys'));
  addToolCommands(program.command('tool').description("switch a container's tools"));
  addContentCommands(program);
  addSourceCommands(program.command('source').description('manage sources that the server pulls'));
  addScopeCommands(program.command('scope').description("list and erase a container's scopes"));
  addWorkflowCommands(program.command('workflow').description('inspect background jobs'));
  addEventCommands(program);
  addClientCommands(program);
  addAgentCommands(program.command('agent').description('build and verify agents'));
  addOperatorCommands(program);
  return program;
}
