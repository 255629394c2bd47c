import type { BackgroundWork } from '../../../adapters/models/models.js';
import type { PROVENANCE_TYPES } from '../../core/entries/edges.js';
import type { Span } from '../../core/entries/outdated-spans.js';

export interface Mention {
  /** As the text spells it. */
  name: string;
  /** The types that it may have in this text, likeliest first. */
  types: [string, ...string[]];
}

export interface EntityFindings {
  mentions: Mention[];
  /** `from` and `to` are names in `mentions`. */
  relations: { from: string; relation: string; to: string }[];
}

export interface ComparedTexts {
  earlier: string;
  later: string;
  /** Of their embeddings. */
  cosine: number;
}

export interface Verdict {
  label: (typeof PROVENANCE_TYPES)[number];
  confidence: number;
  /** If the later text supersedes only some of the earlier one's statements, these. */
  spans?: Span[];
}

/**
 * Finds entities and labels pairs of texts, with local models or a language model. Stores nothing.
 */
export interface Annotator {
  /** How many entries it is given at once. */
  batchSize: number;
  /** Whether it can compare the chunks of documents and the turns of conversations, besides notes. */
  comparesPassages: boolean;
  /** How far the confidence of an entry's second conflict may trail that of its likeliest. */
  maxConflictGap: number;
  findEntities(
    texts: string[],
    knownTypes: string[],
    work: BackgroundWork,
  ): Promise<EntityFindings[]>;
  classifyPairs(pairs: ComparedTexts[], work: BackgroundWork): Promise<(Verdict | undefined)[]>;
}
