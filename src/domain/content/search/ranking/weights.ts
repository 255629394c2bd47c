import { DAY, HOUR } from '../../../../common/time.js';

/**
 * Every weight and threshold of ranking. Each is a number under a flat key, so that a parameter
 * search can vary any of them. Boosts are on the scale of the fused score, which runs from 0 to 1.
 * BM25's own parameters are not here, because the index stores the term weights that they yield.
 */
const DEFAULTS = {
  // Query terms. An ordinary term weighs 1.
  /** The weight of a word's prefixes, which stand in for its stem outside English. */
  prefixWeight: 0.7,
  /** The weight of a stop word outside English, where the lists include some meaningful words. */
  foreignStopWordWeight: 0.3,
  /** The weight of each part of a name such as `retryBudget`, beside the whole name. */
  namePartWeight: 0.3,

  // Retrieval
  /** How many hits the keyword search and the vector search each return. */
  hitsPerList: 100,
  /** How many more each returns from within the period that the query names. */
  periodHitsPerList: 30,
  /** How many of the best fused hits become candidates, unless the request's limit is higher. */
  candidateCount: 80,
  /** A hypothetical answer (HyDE) that is less similar than this to the query is ignored. */
  hydeMinSimilarity: 0.3,
  /** The weight of the query's vector, against 1 for the hypothetical answer's. */
  hydeQueryWeight: 2,

  // Fusion
  /** The keyword score's share of the fused score. The vector score has the rest. */
  keywordShare: 0.4,
  /** That share for a single word, for identifiers, and in a language that the embedder lacks. */
  literalKeywordShare: 0.7,
  /**
   * The best keyword hit counts in full only if its score is this share of the weight of the query's
   * terms. Across languages few terms match, and by chance.
   */
  fullKeywordMatch: 0,
  /** The share of its score that a foreign entry loses if only an English embedder found it. */
  unreadEntryPenalty: 0.6,

  // Conversations. A hit's margin is its fused score minus that of an entry that was not retrieved.
  /** How many of the best candidates boost the turns around them. */
  boostingHits: 30,
  /** The share of a hit's margin that goes to the turn before it. */
  previousTurnBoost: 0.07,
  /** The share that goes to the turn after it, which also gains by the reranker's reading of both. */
  nextTurnBoost: 0.03,
  /** The share that goes to the turn after that. */
  secondNextTurnBoost: 0.12,
  /** A further share for the next turn, if the hit asks a question. */
  replyBoost: 0.13,
  /**
   * Scales a turn's boosts after its first, so that a run of fair hits does not bury a good one.
   */
  repeatedBoostFactor: 0.6,
  /** The share for any of those places between notes that name no speaker, and so have no session. */
  noSpeakerBoost: 0.1,
  /** Multiplied by the weight of the terms that only the hits beside a turn have, and added. */
  contextTermsBoost: 0.12,
  /** The share of its distance from its session's best hit that a turn makes up. */
  sessionBoost: 0.53,
  /** In milliseconds: turns that are further apart are in different sessions. */
  maxSessionGap: 6 * HOUR,
  /** In characters: a longer note counts as a turn only if it names a speaker. */
  maxTurnLengthWithoutSpeaker: 300,
  /** Added to a turn that tells a time, and so probably of an event. */
  eventBoost: 0.07,
  /** Added to it as well if the query asks for a time. */
  timeBoost: 0.23,
  /** Added to the first two turns of a session, in which people tell their news. */
  openingBoost: 0.07,
  /** Half of it is added to a turn that has one name, and nearly all of it to one with many. */
  namesBoost: 0.16,
  /** Taken from a turn that ends with a question. */
  questionPenalty: 0.08,
  /** Taken from an empty turn, and less from a longer one. */
  brevityPenalty: 0.09,
  /** In characters: a turn of this length loses nothing for its brevity. */
  fullTurnLength: 200,

  // Speakers whom the query names
  /** What is left of their names' weight in the query's terms and vector. */
  speakerNameWeight: 0.1,
  /** Added to the turns of the first of them, and to the entries that tell of any. */
  speakerBoost: 0.32,
  /** Added to the turns of the others. */
  laterSpeakerBoost: 0.2,
  /** A label such as "Ada:" counts as a speaker if this many candidates start with it. */
  minSpeakerTurns: 3,

  // Dates. Closeness is 1 within the period that the query names, and decays outside it.
  /** Multiplied by an entry's closeness, and added. */
  periodBoost: 0.47,
  /** Added instead if the period is a single day and the entry lies in it or names it. */
  sameDayBoost: 0.58,
  /** The closeness of an entry from just after the period. People write about a day afterwards. */
  closenessAfterPeriod: 0.7,
  /** In milliseconds: the time constant of the decay after the period. */
  decayAfterPeriod: 5 * DAY,
  /** In milliseconds: the time constant of the decay before it, which allows for time zones. */
  decayBeforePeriod: DAY / 2,
  /** An entry needs more closeness than this to be boosted. */
  minCloseness: 0.01,

  // Reranking
  /** The fewest of the best candidates that are reranked. */
  minReranked: 4,
  /** The most that are reranked. */
  maxReranked: 20,
  /** Between those two, how many bytes the reranker reads. The query counts once per passage. */
  rerankBudgetBytes: 4500,
  /** A longer entry is reranked by an excerpt of about this size. */
  excerptBytes: 450,
  /** An entry with at most one of the query's terms, of less than this share, is read in full. */
  minCoverageForExcerpt: 0.25,
  /** How much of such an entry is read, if it is among the `minReranked` best. */
  fullReadingBytes: 3000,
  /** It is read in passages of this size, which fit the reranker's window in any language. */
  windowBytes: 1000,
  /** In characters: how much of the turn before it the reranker reads with a turn. */
  previousTurnLength: 300,
  /** The most that the reranker adds, as a share of the first candidate's score. */
  rerankerWeight: 0.75,
  /** Divides the reranker's logits, so that the sigmoid still separates good from better. */
  rerankerTemperature: 6,
  /** The most that the language model's grade adds, as a share of the first candidate's score. */
  gradeWeight: 0.5,

  // Superseded facts
  /** The version of a fact that was not asked for scores at most this share of the one that was. */
  demotionFactor: 0.9,

  // Entries on one subject. Similarity is the cosine, scaled so that unrelated texts have 0.
  /** In characters: a longer note is compared as a passage of a document is. */
  maxNoteLength: 800,
  /** The similarity from which two notes are taken to be on one subject. */
  sameSubjectSimilarity: 0.45,
  /** That similarity if one of them is the first match, whose update must not be missed. */
  firstMatchSimilarity: 0.2,
  /** That similarity for two turns or two JSON notes, which share names or keys. */
  sameFormSimilarity: 0.7,
  /** That similarity for two passages, where less means only a common field. */
  samePassageSimilarity: 0.85,

  // Questions about the past
  /** How many of the best candidates may be the other version of the best one. */
  pastCandidates: 5,
  /** The weight of one's share of the best score, against 1 for its similarity to the best one. */
  versionRelevanceWeight: 1,
  /** The sum of those two that the other version needs. */
  minVersionLikelihood: 0.85,
  /** That sum if the question names the change, and so matches the update far better. */
  minLikelihoodBeforeEvent: 0.7,

  // A match's later entries
  /** How many of the best candidates they are chosen from, unless the request's limit is higher. */
  laterCandidates: 20,
  /** How many entries near the first match, and not before it, are added to those. */
  laterNeighbours: 8,
  /** A match with less than this share of the best score is given only the end of its chain. */
  minScoreShareForLater: 0.5,
  /** The weight of an entry's share of the best score, against 1 for its similarity to the match. */
  laterRelevanceWeight: 0.5,
  /** The weight of the share of the first match's terms that an entry repeats. */
  laterTermsWeight: 0.5,
  /** The most that being the newest adds, which decides among a series of like notes. */
  laterRecencyWeight: 0.1,
  /** How many of the first matches a reader is taken to read in any case. */
  leadingMatches: 3,

  // Confidence, which is the best match's score
  /** How many of the best candidates are checked for whether they answer the query. */
  confidenceCandidates: 3,
  /** The lowest confidence. It keeps the order visible in rounded scores. */
  minConfidence: 0.02,
  /** The best vector hit's similarity that gives a confidence of 0. */
  unrelatedSimilarity: 0.2,
  /** The similarity that gives a confidence of 1. */
  relatedSimilarity: 0.6,
  /** Scales the confidence from similarity, if the reranker has read the candidates. */
  rerankedSimilarityFactor: 0.4,
  /** The IDF-weighted share of the query's terms in a candidate that gives a confidence of 0. */
  unrelatedCoverage: 0.25,
  /** The share that gives a confidence of 1. */
  relatedCoverage: 0.9,
  /** The power that the confidence from coverage is raised to, if the reranker has read them. */
  rerankedCoverageExponent: 3,
  /** `unrelatedCoverage` outside English, where inflections and bigrams leave more unmatched. */
  unrelatedForeignCoverage: 0.15,
  /** `relatedCoverage` outside English. */
  relatedForeignCoverage: 0.55,
  /** The reranker's logit that gives 0.5. Most passages that only share the subject get less. */
  neutralLogit: -1,
  /** Divides a logit's distance from `neutralLogit` before the sigmoid. */
  confidenceTemperature: 2,

  // Record search
  /** With `near`: how many matches beyond the limit may still move up by their distance. */
  nearExtraMatches: 30,
  /**
   * With `near`: the share of its score that the farthest match loses. It only breaks near-ties.
   */
  distancePenalty: 0.03,
  /** With `matchLinked`: how many hits among the linked objects pass on their score, at least. */
  linkedHits: 25,
};

export type RankingWeights = Readonly<typeof DEFAULTS>;

export const DEFAULT_WEIGHTS: RankingWeights = DEFAULTS;

/** What differs in a multilingual container. */
export const MULTILINGUAL_FUSION: Partial<RankingWeights> = { fullKeywordMatch: 0.6 };

/** What differs with the multilingual reranker, which takes twice the time and gives other logits. */
export const MULTILINGUAL_RERANKING: Partial<RankingWeights> = {
  rerankBudgetBytes: 2500,
  fullReadingBytes: 1000,
  rerankerWeight: 1,
  rerankerTemperature: 3,
  neutralLogit: -1.9,
  confidenceTemperature: 0.6,
};
