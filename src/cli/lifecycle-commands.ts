import type { Command } from 'commander';
import {
  callingContainer,
  from,
  managingContainer,
  withOrganization,
  managing,
} from './command-options.js';

const WAIT = 'wait until a running server has filled it';

export function addLifecycleCommands(container: Command): void {
  managingContainer(container.command('trash'))
    .description('hide a container for 14 days, and then destroy it')
    .action(from(() => import('./commands/containers.js'), 'trashCommand'));
  managingContainer(container.command('restore'))
    .description('take a container out of the trash')
    .action(from(() => import('./commands/containers.js'), 'restoreCommand'));
  managingContainer(container.command('delete'))
    .description('destroy a container and all that it holds')
    .option('--yes', 'confirm: this cannot be undone')
    .action(from(() => import('./commands/containers.js'), 'deleteCommand'));
  managingContainer(container.command('move <org>'))
    .description('move a container to another organization; its keys, tokens and grants end')
    .action(from(() => import('./commands/transfers.js'), 'moveCommand'));
  managingContainer(container.command('copy'))
    .description('make a private copy with the same entries, files and settings')
    .option('--name <name>', "the copy's name")
    .option('--org <org>', "an organization's id or slug; default: the original's")
    .option('--wait', WAIT)
    .action(from(() => import('./commands/transfers.js'), 'copyCommand'));
  managingContainer(container.command('export <file>'))
    .description('write a container to a new ZIP archive')
    .action(from(() => import('./commands/exports.js'), 'exportCommand'));
  const exports = container.command('exports').description('manage archives that the server keeps');
  managingContainer(exports.command('list', { isDefault: true }))
    .description('list them, newest first')
    .action(from(() => import('./commands/exports.js'), 'listCommand'));
  managingContainer(exports.command('delete <exportId>'))
    .description('delete an export and its archive')
    .action(from(() => import('./commands/exports.js'), 'deleteCommand'));
  withOrganization(managing(container.command('import <file>')))
    .description('make a container from an archive')
    .option('--wait', WAIT)
    .action(from(() => import('./commands/transfers.js'), 'importCommand'));
}

export function addScopeCommands(scope: Command): void {
  callingContainer(scope.command('list', { isDefault: true }))
    .description('list the scopes with their counts')
    .action(from(() => import('./commands/scopes.js'), 'listCommand'));
  callingContainer(scope.command('erase <scope>'))
    .description("delete a scope's entries, files, objects and events, and wait")
    .option('--yes', 'confirm: this cannot be undone')
    .option('--no-wait', 'return once the erasure has begun')
    .action(from(() => import('./commands/scopes.js'), 'eraseCommand'));
}
