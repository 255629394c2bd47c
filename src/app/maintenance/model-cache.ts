import type { ModelStore } from '../../adapters/models/store/model-store.js';
import { describeError } from '../../common/errors.js';
import { note, problem, type Finding } from './findings.js';

const AFTER_REPAIR = 'Restart Stowage if it is running: it may have loaded the damaged files.';

/** Checks every cached model against its checksum, and builds a damaged one again. */
export async function checkModelCache(store: ModelStore): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const { folder, state, model } of store.verifyAll()) {
    const damaged = `The model in ${folder} does not match its checksum`;
    const byHand = 'Delete that folder. A model that is in use is then fetched again.';
    if (state === 'intact') continue;
    if (state === 'unchecked') {
      const remedy = 'It gets one at its next use, if its source can be reached.';
      findings.push(note('models', `The model in ${folder} has no checksum yet`, remedy));
    } else if (model) {
      findings.push(
        await store.prepare(model.id, model.task).then(
          // The pair model of another release is built into another folder.
          (built) =>
            built === folder
              ? problem('models', `${damaged}, and has been built again`, AFTER_REPAIR)
              : problem('models', damaged, byHand),
          (error: unknown) => problem('models', describeError(error), byHand),
        ),
      );
    } else {
      findings.push(problem('models', damaged, byHand));
    }
  }
  return findings;
}
