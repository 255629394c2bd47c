import { InvalidArgumentError, Option, type Command } from 'commander';
import { ROLES } from '../contract/permissions.js';
import {
  formatOption,
  from,
  languageOption,
  managingContainer,
  withAccessLimits,
  withOrganization,
  managing,
} from './command-options.js';

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,11}$/.test(text))
    throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

function withRole(command: Command): Command {
  return withOrganization(managing(command)).addOption(
    new Option('--role <role>').choices(ROLES).default('member'),
  );
}

function addUserCommands(user: Command): void {
  managing(user.command('create <email>'))
    .description('make an account, with the password on standard input')
    .option('--name <name>', 'default: the start of the address')
    .option('--operator', "make it the operator's account")
    .action(from(() => import('./commands/users.js'), 'createCommand'));
  managing(user.command('list'))
    .description('list the users')
    .action(from(() => import('./commands/users.js'), 'listCommand'));
  managing(user.command('confirm <id...>'))
    .description('vouch that these users own their addresses')
    .option('--email <address>', 'give one user this address instead')
    .action(from(() => import('./commands/users.js'), 'confirmCommand'));
  managing(user.command('reset <email>'))
    .description("print a link that sets a new password and revokes the user's keys")
    .option('--revoke-keys', 'revoke the keys now, without waiting for the link to be used')
    .action(from(() => import('./commands/users.js'), 'resetCommand'));
}

function addOrganizationCommands(org: Command): void {
  managing(org.command('create <name>'))
    .description('make an organization')
    .option('--slug <slug>', 'default: made from the name')
    .option('--owner <email>', 'default: the operator')
    .action(from(() => import('./commands/organizations.js'), 'createCommand'));
  managing(org.command('list'))
    .description('list the organizations with their credits')
    .action(from(() => import('./commands/organizations.js'), 'listCommand'));
  withOrganization(managing(org.command('members')))
    .description('list the members')
    .action(from(() => import('./commands/organizations.js'), 'membersCommand'));
  withRole(org.command('invite <email>'))
    .description('print an invitation link')
    .action(from(() => import('./commands/organizations.js'), 'inviteCommand'));
  withRole(org.command('add <email>'))
    .description("add a user, or change a member's role")
    .action(from(() => import('./commands/organizations.js'), 'addCommand'));
  withOrganization(managing(org.command('remove <email>')))
    .description('remove a member, with their grants and keys')
    .action(from(() => import('./commands/organizations.js'), 'removeCommand'));
}

function addCreditCommands(credits: Command): void {
  withOrganization(managing(credits.command('show', { isDefault: true })))
    .description('show the balance, and what was used in the last 30 days')
    .action(from(() => import('./commands/credits.js'), 'showCommand'));
  withOrganization(managing(credits.command('grant')))
    .argument('<amount>', 'credits to add', wholeNumber)
    .description('add credits, which last 12 months')
    .action(from(() => import('./commands/credits.js'), 'grantCommand'));
}

function addSharingCommands(container: Command): void {
  withAccessLimits(managingContainer(container.command('share <email>')))
    .description('give a member of its organization a level')
    .action(from(() => import('./commands/sharing.js'), 'shareCommand'));
  managingContainer(container.command('unshare <email>'))
    .description("take away a member's level")
    .action(from(() => import('./commands/sharing.js'), 'unshareCommand'));
  managingContainer(container.command('pause'))
    .description('block calls and hold background work')
    .action(from(() => import('./commands/containers.js'), 'pauseCommand'));
  managingContainer(container.command('resume'))
    .description('end a pause')
    .action(from(() => import('./commands/containers.js'), 'resumeCommand'));
  managingContainer(container.command('set'))
    .description("change a container's settings")
    .option('--name <name>')
    .option('--description <text>')
    .addOption(new Option('--visibility <visibility>').choices(['private', 'public']))
    .addOption(formatOption('the default form of results over MCP'))
    .addOption(languageOption())
    .action(from(() => import('./commands/containers.js'), 'setCommand'));
}

export function addTeamCommands(program: Command, container: Command): void {
  addSharingCommands(container);
  addUserCommands(program.command('user').description('manage accounts'));
  addOrganizationCommands(program.command('org').description('manage organizations'));
  addCreditCommands(program.command('credits').description("manage an organization's credits"));
}
