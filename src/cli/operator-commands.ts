import type { Command } from 'commander';
import { from, managing, withOutput } from './command-options.js';

export function addOperatorCommands(program: Command): void {
  withOutput(program.command('api'))
    .description('run one API process of a cluster')
    .action(from(() => import('./commands/servers.js'), 'apiCommand'));
  withOutput(program.command('worker'))
    .description('run one worker of a cluster')
    .action(from(() => import('./commands/servers.js'), 'workerCommand'));
  withOutput(program.command('migrate'))
    .description('move this installation to DATABASE_URL, S3_BUCKET and QDRANT_URL; can resume')
    .action(from(() => import('./commands/maintenance.js'), 'migrateCommand'));
  managing(program.command('reindex [containers...]'))
    .description('rebuild the search index from the database; of every container, if none is named')
    .option('--wait', 'wait until a worker has done it')
    .action(from(() => import('./commands/reindex.js'), 'reindexCommand'));
  withOutput(program.command('backup <folder>'))
    .description('copy the database and files into a new folder, also while Stowage runs')
    .action(from(() => import('./commands/maintenance.js'), 'backupCommand'));
  withOutput(program.command('restore <folder>'))
    .description('make the data folder hold a backup')
    .option('--replace', 'give up the installation that the data folder holds')
    .action(from(() => import('./commands/maintenance.js'), 'restoreCommand'));
  const secrets = program.command('secrets').description('manage the key that encrypts secrets');
  withOutput(secrets.command('rotate'))
    .description('encrypt all secrets under a new key, also while Stowage runs')
    .action(from(() => import('./commands/maintenance.js'), 'rotateKeyCommand'));
  withOutput(secrets.command('reset'))
    .description('give up the secrets whose key is lost for good, so that Stowage starts again')
    .option('--yes', 'delete them')
    .action(from(() => import('./commands/maintenance.js'), 'resetSecretsCommand'));
  withOutput(program.command('doctor'))
    .description(
      'check each component, compare the database with index and files, and say what to do',
    )
    .option('--recount', "first set each container's counters from its rows")
    .option('--remove-unknown', 'delete stored files that the database does not know, for good')
    .action(from(() => import('./commands/maintenance.js'), 'doctorCommand'));
}
