// Carries out a plan. Each request leaves the container consistent, so a sync may stop anywhere.
import { FILES_PER_BATCH, sendBatch, toUploadBatches } from '../../client/upload-batches.js';
import { toBatches } from '../../common/collections.js';
import type { BatchOutcome } from '../../contract/tools/batches.js';
import { awaitFiles, isUnfinished, localUpload, type Stage } from '../local-files.js';
import type { Comparison } from './compare.js';
import { plannedReport, type Report } from './report.js';
import type { Target } from './target.js';

/** The server's answer for each path that was put, renamed to or deleted. */
export type Outcomes = Map<string, BatchOutcome>;

/** Renames go first, since a renamed file may be edited too, and deletions last. */
export async function sendChanges(
  { connection: { client, containerId }, prefix, folderId }: Target,
  { plan }: Comparison,
  stage: Stage,
): Promise<Outcomes> {
  const fields = { containerId, sync: { prefix, folderId } };
  const outcomes: Outcomes = new Map();
  const note = (paths: string[], answers: BatchOutcome[]): void =>
    paths.forEach((path, position) => outcomes.set(path, answers[position]!));

  for (const batch of toBatches(plan.rename, FILES_PER_BATCH / 2)) {
    const renames = batch.map(({ from, to }) => ({ from, to: to.path }));
    note(
      renames.map(({ to }) => to),
      (await client.storeFiles({ ...fields, renames })).renames,
    );
  }
  const uploads = [...plan.replace, ...plan.add].map((file) => ({
    ...localUpload(file),
    path: file.path,
  }));
  await stage('Uploading', uploads.length, async (advance) => {
    for (const batch of toUploadBatches(uploads)) {
      note(
        batch.map(({ path }) => path),
        await sendBatch(client, fields, batch),
      );
      advance(batch.length);
    }
  });
  for (const deletions of toBatches(plan.remove, FILES_PER_BATCH)) {
    note(deletions, (await client.storeFiles({ ...fields, deletions })).deletions);
  }
  return outcomes;
}

/** Waits until each file is searchable or has failed. */
export async function awaitReport(
  { connection }: Target,
  comparison: Comparison,
  outcomes: Outcomes,
  stage: Stage,
): Promise<Report> {
  const awaited = new Map(comparison.unfinished);
  for (const [path, { file }] of outcomes)
    if (file && isUnfinished(file)) awaited.set(path, file.id);
  const ended = await awaitFiles(connection, [...awaited.values()], stage);

  const planned = plannedReport(comparison);
  const [failed, warnings] = [[...planned.failed], [...planned.warnings]];
  for (const path of new Set([...outcomes.keys(), ...awaited.keys()])) {
    const outcome = outcomes.get(path);
    const file = ended.get(awaited.get(path) ?? '') ?? outcome?.file;
    const reason =
      outcome?.error?.message ??
      (file?.processingStatus === 'failed' && (file.error ?? 'It was cancelled'));
    if (reason) failed.push({ path, reason });
    else if (file?.warnings && outcome?.result !== 'renamed') {
      warnings.push({ path, reason: file.warnings.join(' ') });
    }
  }
  const failedPaths = new Set(failed.map(({ path }) => path));
  const worked = (path: string): boolean => !failedPaths.has(path);
  // An earlier upload of the same bytes only passes to the sync.
  const isNew = (path: string): boolean =>
    worked(path) && outcomes.get(path)?.result !== 'unchanged';
  const adopted = planned.changed.filter((path) => worked(path) && !isNew(path));
  return {
    ...planned,
    added: planned.added.filter(worked),
    changed: planned.changed.filter(isNew),
    renamed: planned.renamed.filter(({ to }) => worked(to)),
    removed: planned.removed.filter(worked),
    unchanged: comparison.plan.unchanged.filter(({ path }) => worked(path)).length + adopted.length,
    warnings,
    failed,
  };
}
