import { Option, type Command } from 'commander';
import {
  callingContainer,
  from,
  managingContainer,
  positiveNumber,
  repeatable,
} from './command-options.js';

const load = (): Promise<typeof import('./commands/webhooks.js')> =>
  import('./commands/webhooks.js');

function withSettings(command: Command): Command {
  return managingContainer(command)
    .option('--description <text>', 'what it is for')
    .option(
      '--event <type>',
      'workflow.completed, workflow.failed or source.synced (repeatable); default: all',
      repeatable,
    )
    .option(
      '--workflow-type <type>',
      'send workflow events only for this type, such as ingest_file (repeatable), or "all"',
      repeatable,
    );
}

function addWebhookCommands(webhook: Command): void {
  withSettings(webhook.command('create <receiverUrl>'))
    .description('send events to an https URL, and print the signing secret, once')
    .action(from(load, 'createCommand'));
  managingContainer(webhook.command('list'))
    .description('list the webhooks')
    .action(from(load, 'listCommand'));
  withSettings(webhook.command('update <webhookId>'))
    .description('change a webhook')
    .option('--receiver <url>', 'send to this URL instead')
    .option('--enable', 'send again, beginning with what it has missed')
    .addOption(new Option('--disable', 'hold its events back').conflicts('enable'))
    .action(from(load, 'updateCommand'));
  managingContainer(webhook.command('test <webhookId>'))
    .description('send a test event, and show how the receiver answered')
    .action(from(load, 'testCommand'));
  managingContainer(webhook.command('rotate <webhookId>'))
    .description('print a new signing secret, once')
    .option('--overlap <hours>', 'how long the old one signs too; default: 24', Number)
    .action(from(load, 'rotateCommand'));
  managingContainer(webhook.command('deliveries <webhookId>'))
    .description('list recent deliveries, newest first')
    .option('--status <status>', 'pending, delivered or failed')
    .option('-n, --limit <count>', 'deliveries to show', positiveNumber)
    .option('--cursor <deliveryId>', 'only deliveries older than this one')
    .action(from(load, 'deliveriesCommand'));
  managingContainer(webhook.command('delete <webhookId>'))
    .description('delete a webhook, with what it has yet to send')
    .action(from(load, 'deleteCommand'));
}

export function addEventCommands(program: Command): void {
  callingContainer(program.command('events'))
    .description("print a container's events as they happen; with --json, one on each line")
    .option('--after <eventId>', 'begin after this event; 0 for all that are kept')
    .option('--type <type>', 'only this type, such as workflow.failed (repeatable)', repeatable)
    .option('-n, --limit <count>', 'exit after this many events, progress aside', positiveNumber)
    .action(from(() => import('./commands/events.js'), 'eventsCommand'));
  addWebhookCommands(program.command('webhook').description("manage a container's webhooks"));
}
