import { knownBaseline } from '../../../../adapters/models/default-models.js';
import type { Models } from '../../../../adapters/models/models.js';
import { toUnitVector } from '../../../../adapters/models/unit-vector.js';
import { sumBy } from '../../../../common/collections.js';
import type { RankingWeights } from '../ranking/weights.js';
import { withSpacedNames } from '../text/camel-case.js';

/** Texts with no subject in common, from which a model's baseline cosine is measured. */
const UNRELATED_TEXTS = [
  'The violinist tuned her instrument before the concert.',
  'Quarterly tax returns are filed online.',
  'Glaciers carve valleys over thousands of years.',
];

export interface QueryVector {
  vector: Float32Array;
  /** The cosine of unrelated texts: near 0 for some models, and 0.7 for others. */
  baseline: number;
}

interface QueryToEmbed {
  containerId: string;
  model: string;
  query: string;
  /** The query without the speakers' names, which would otherwise dominate its vector. */
  topic?: string;
  /** A hypothetical answer (HyDE), whose vector is mixed into the query's. */
  answer?: Promise<string | undefined>;
}

type EmbedQuery = (query: QueryToEmbed, weights: RankingWeights) => Promise<QueryVector>;

export function cosine(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, at) => sum + value * b[at]!, 0);
}

function mix(a: Float32Array, weightOfA: number, b: Float32Array, weightOfB: number): Float32Array {
  return toUnitVector(a.map((value, at) => weightOfA * value + weightOfB * b[at]!));
}

/** Measures each model's baseline cosine once. */
export function createBaselines(
  models: Pick<Models, 'embedQuery'>,
): (model: string) => Promise<number> {
  const baselines = new Map<string, number>();

  return async (model) => {
    const known = knownBaseline(model);
    if (known !== undefined) return known;
    if (!baselines.has(model)) {
      const vectors = await Promise.all(
        UNRELATED_TEXTS.map((text) => models.embedQuery(model, text)),
      );
      const cosines = vectors.map((vector, at) => cosine(vector, vectors.at(at - 1)!));
      baselines.set(model, Math.max(0, sumBy(cosines, (each) => each) / cosines.length));
    }
    return baselines.get(model)!;
  };
}

export function createQueryEmbedder(models: Pick<Models, 'embedQuery'>): EmbedQuery {
  const baselineOf = createBaselines(models);

  return async ({ containerId, model, query, topic, answer: answerText }, weights) => {
    const embed = async (text?: string): Promise<Float32Array | undefined> =>
      text ? models.embedQuery(model, withSpacedNames(text), containerId) : undefined;
    const [whole, ofTopic, baseline, answer] = await Promise.all([
      models.embedQuery(model, withSpacedNames(query), containerId),
      embed(topic),
      baselineOf(model),
      answerText?.then(embed),
    ]);
    const { speakerNameWeight: nameWeight, hydeMinSimilarity, hydeQueryWeight } = weights;
    const vector = ofTopic ? mix(whole, nameWeight, ofTopic, 1 - nameWeight) : whole;
    const minCosine = baseline + (1 - baseline) * hydeMinSimilarity;
    if (!answer || cosine(whole, answer) < minCosine) return { vector, baseline };
    return { vector: mix(vector, hydeQueryWeight, answer, 1), baseline };
  };
}
