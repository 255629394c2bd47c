import { createInterface } from 'node:readline/promises';
import { removesMostFiles, type SyncPlan } from '../../common/sync-plan.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer } from '../container-connection.js';
import { withProgressBar } from '../local-files.js';
import { print, stripControls } from '../output.js';
import { awaitReport, sendChanges } from '../sync/apply.js';
import { compare, scanFolder } from '../sync/compare.js';
import { describeReport, plannedReport } from '../sync/report.js';
import { claim, listStored, targetOf } from '../sync/target.js';

type Options = ContainerOptions & {
  prefix?: string;
  watch?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  takeOver?: boolean;
};

async function confirmRemovals(
  { remove, owned }: SyncPlan<unknown>,
  prefix: string,
): Promise<void> {
  const what = `This would remove ${remove.length} of the ${owned} files under ${prefix || '/'}`;
  if (!process.stdin.isTTY) {
    throw new Error(`${what}. Nothing was changed: see --dry-run, or pass --yes`);
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(stripControls(`${what}, such as ${remove[0]}. Go on? [y/N] `))
    .finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was changed');
}

export async function syncCommand(folder: string, options: Options): Promise<void> {
  const listing = await scanFolder(folder);
  const target = await targetOf(await connectToContainer(options), folder, options.prefix);
  const stored = await listStored(target, options.takeOver);
  const comparison = await compare(listing, stored);
  if (options.dryRun) {
    return print(options, { ...plannedReport(comparison), dryRun: true as const }, describeReport);
  }
  const { plan } = comparison;
  if (!options.yes && removesMostFiles(plan)) await confirmRemovals(plan, stored.prefix);
  if (!stored.isClaimed) await claim(target, options.takeOver);
  const outcomes = await sendChanges(target, comparison, withProgressBar);
  const reporting = awaitReport(target, comparison, outcomes, withProgressBar);

  if (options.watch) {
    // Handled by the watch, which is yet to load.
    reporting.catch(() => undefined);
    const { SyncWatch } = await import('../sync/watch.js');
    const container = target.connection.containerId;
    return new SyncWatch(target, {
      mayRemoveMost: options.yes === true,
      reconnect: () => connectToContainer({ ...options, container }),
      onReport: (report) => print(options, report, describeReport),
    }).run(listing, reporting);
  }
  const report = await reporting;
  print(options, report, describeReport);
  if (report.failed.length > 0) process.exitCode = 1;
}
