import { Argument, Option, type Command } from 'commander';
import {
  from,
  managingContainer,
  positiveNumber,
  repeatable,
  scopeOption,
} from './command-options.js';

const load = (): Promise<typeof import('./commands/sources.js')> => import('./commands/sources.js');

function withSettings(command: Command): Command {
  return command
    .option('--every <interval>', 'between runs, such as 15m, 6h or 1d; or never; at first 1h')
    .option(
      '--include <pattern>',
      'only paths that match this .gitignore pattern (repeatable)',
      repeatable,
    )
    .option(
      '--exclude <pattern>',
      'no paths that match this .gitignore pattern (repeatable)',
      repeatable,
    )
    .option('--under <url>', "site: only URLs that start so; default: the URL's folder")
    .option('--max-pages <count>', 'site: default 1000', positiveNumber)
    .option('--requests-per-second <rate>', 'site: default 2', positiveNumber)
    .option('--branch <name>', 'git: default: the default branch')
    .option('--folder <path>', 'git: only this folder')
    .option('--region <region>', 's3: default us-east-1')
    .option('--endpoint <url>', "s3: for a server other than Amazon's")
    .option('--credentials <file>', 'a JSON file, or - for standard input');
}

function running(command: Command): Command {
  return managingContainer(command).option('--no-wait', 'return once the run is queued');
}

export function addSourceCommands(source: Command): void {
  withSettings(running(source.command('add')))
    .description('add a source, and wait for its first run')
    .addArgument(new Argument('<kind>').choices(['url', 'site', 'git', 's3', 'folder']))
    .argument('<location>', 'a URL, s3://BUCKET/PREFIX, or a folder on the server')
    .option('--prefix <prefix>', "its files' folder; default: named after the location")
    .option('--take-over', 'take the prefix from the folder or source that has it')
    .addOption(scopeOption('the user or project that its files belong to'))
    .option('--tag <tag>', 'a label for all its entries (repeatable)', repeatable)
    .option('--paused', 'do not run it yet')
    .action(from(load, 'addCommand'));
  managingContainer(source.command('list', { isDefault: true }))
    .description('list the sources')
    .action(from(load, 'listCommand'));
  managingContainer(source.command('show <source> [workflowId]'))
    .description("show a source, by id or prefix, with its runs; or one run's changes and failures")
    .action(from(load, 'showCommand'));
  withSettings(managingContainer(source.command('update <source>')))
    .description("change a source's settings, credentials or interval")
    .option('--location <location>', 'another URL, bucket or folder')
    .option('--no-credentials', 'remove the stored credentials')
    .action(from(load, 'updateCommand'));
  running(source.command('run <source>'))
    .description('run a source now, and wait')
    .action(from(load, 'runCommand'));
  managingContainer(source.command('pause <source>'))
    .description('stop its schedule, and cancel its run')
    .action(from(load, 'pauseCommand'));
  running(source.command('resume <source>'))
    .description('resume a source, and wait for a run')
    .option('--take-over', 'take its prefix back')
    .action(from(load, 'resumeCommand'));
  running(source.command('approve <source> [workflowId]'))
    .description('let a source remove the files that it holds back, and wait')
    .action(from(load, 'approveCommand'));
  managingContainer(source.command('remove <source>'))
    .description('remove a source; asks whether its files stay')
    .option('--keep-files', 'its files stay, as ordinary uploads')
    .addOption(new Option('--delete-files', 'its files are deleted').conflicts('keepFiles'))
    .option('--no-wait', 'return once the removal has begun')
    .action(from(load, 'removeCommand'));

  managingContainer(source.command('folders'))
    .description("list the server's folders that the container's sources may read")
    .action(from(load, 'foldersCommand'));
  managingContainer(source.command('grant <folder>'))
    .description("as the operator, let the container's sources read a folder of the server")
    .action(from(load, 'grantCommand'));
  managingContainer(source.command('revoke <folder>'))
    .description('as the operator, take a folder away, which stops the sources that read it')
    .action(from(load, 'revokeCommand'));
}
