import { isolateBadItems } from '../../../adapters/models/isolate-bad-items.js';
import { rethrowAsOutage } from '../../../adapters/models/model-errors.js';
import { PROBE_TEXT, type AnalysisModels } from '../../../adapters/models/models.js';
import { findEntitiesLocally } from './entities/local-entities.js';
import { labelLocally } from './provenance/local-labels.js';
import type { Annotator } from './annotator.js';

/** Annotates with the local models. A text that makes one fail is skipped; an outage is thrown. */
export function localAnnotator(models: AnalysisModels): Annotator {
  return {
    batchSize: 32,
    comparesPassages: false,
    // A note seldom conflicts with two.
    maxConflictGap: 0.005,
    findEntities: (texts, _, work) =>
      isolateBadItems(
        texts,
        {
          run: (some) => findEntitiesLocally(models, some, work),
          probe: () => models.findEntitySpans([PROBE_TEXT], work).catch(rethrowAsOutage),
          giveUp: () => ({ mentions: [], relations: [] }),
        },
        work,
      ),
    classifyPairs: (pairs, work) =>
      isolateBadItems(
        pairs,
        {
          run: (some) => labelLocally(models, some, work),
          probe: () =>
            models.classifyPairs([[PROBE_TEXT, PROBE_TEXT]], work).catch(rethrowAsOutage),
          giveUp: () => undefined,
        },
        work,
      ),
  };
}
