// Steps that take much memory or disk wait for a slot. The limits hold for the whole process.
import { availableParallelism, totalmem } from 'node:os';
import { FairBudget } from '../common/fair-budget.js';
import { MEGABYTE } from '../common/limits.js';
import { SECOND } from '../common/time.js';
import { getContainer } from '../domain/core/containers/containers.js';
import { MAX_ENGINE_MEGABYTES, MAX_MEMORY_MEGABYTES } from '../domain/content/extraction/limits.js';
import type { Queryable } from '../adapters/database/database.js';
import type { JobRow } from '../adapters/database/tables.js';
import type { StepWork } from './run-step.js';
import { createSlotQueue, type AcquireSlot } from './slot-queue.js';

/** Readers may take this much of the memory, and so may each engine. */
const SHARE_OF_MEMORY = 1 / 4;

function fittingProcesses(megabytes: number): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.floor((memory * SHARE_OF_MEMORY) / (megabytes * MEGABYTE));
}

/** How many files are read at once: one for each core, as far as memory allows, from 2 to 4. */
function readerCount(): number {
  return Math.max(2, Math.min(4, availableParallelism(), fittingProcesses(MAX_MEMORY_MEGABYTES)));
}

/** One process for every two cores, as far as memory allows. A range is short, so an owner may take all. */
function slotsOfEngine(): AcquireSlot {
  const cores = Math.floor(availableParallelism() / 2);
  const count = Math.max(1, Math.min(8, cores, fittingProcesses(MAX_ENGINE_MEGABYTES)));
  return createSlotQueue(new FairBudget(count), { wait: 10 * SECOND });
}

/** A queue in which no owner can take the last slot. */
function sharedSlots(total: number): AcquireSlot {
  return createSlotQueue(new FairBudget(total, total - 1));
}

const readers = sharedSlots(readerCount());
const transfers = sharedSlots(3);
const sources = sharedSlots(8);

/** For a range. Containers take turns. */
export const engineSlots = { ocr: slotsOfEngine(), speech: slotsOfEngine() };

/** Without a slot the step returns unfinished, and its workflow calls it again. */
function withSlot<Details>(
  slots: AcquireSlot,
  ownerOf: (job: JobRow) => Promise<string>,
  work: StepWork<Details>,
): StepWork<Details> {
  return async (job, options) => {
    const release = await slots(await ownerOf(job), job.id, options.signal);
    return release ? work(job, options).finally(release) : { isFinished: false };
  };
}

/** For the step that reads a file. Containers take turns. */
export function withReaderSlot<Details>(work: StepWork<Details>): StepWork<Details> {
  return withSlot(readers, async (job) => job.container_id, work);
}

/** For the steps that read a source, which mostly wait for its server. Containers take turns. */
export function withSourceSlot(work: StepWork): StepWork {
  return withSlot(sources, async (job) => job.container_id, work);
}

/** For a copy, an import or an export. Organizations take turns, since each copy is a new container. */
export function withTransferSlot(db: Queryable, work: StepWork): StepWork {
  return withSlot(
    transfers,
    async (job) => (await getContainer(db, job.container_id)).organization_id,
    work,
  );
}
