import assert from 'node:assert/strict';
import fc from 'fast-check';
import { totalScore } from '#dist/domain/content/search/ranking/candidate.js';
import { rank, STAGES } from '#dist/domain/content/search/ranking/pipeline.js';
import { namedSpeakers } from '#dist/domain/content/search/ranking/stages/speakers.js';
import { DEFAULT_WEIGHTS } from '#dist/domain/content/search/ranking/weights.js';
import { parseQuery } from '#dist/domain/content/search/text/query.js';

const HOUR = 3_600_000;
const START = Date.UTC(2024, 2, 1);
const NOW = new Date('2025-01-01');
const PRESENT = ['where is the party', 'what did Ada say', 'ERR_4012', 'Wo ist die Feier heute?'];
const PAST = 'where was the party originally';
const DATED = ['the party on 2 March 2024', 'when did Ben plan it in March 2024'];

const between = (min, max) =>
  fc.integer({ min: 0, max: 1000 }).map((n) => min + ((max - min) * n) / 1000);
const sometimes = (value) => fc.option(value, { freq: 3, nil: undefined });

/** An entry, and what the index and the models say of it. */
const note = fc.record({
  content: fc.constantFrom(
    'Ada: Where is it?',
    'Ada: On 2 March.',
    'Ben: At the museum.',
    'Moved.',
  ),
  source: fc.constantFrom('chat:1', 'chat:1', 'chat:2', 'dashboard'),
  hoursLater: fc.constantFrom(0, 1, 1, 30),
  isDuplicate: fc.nat(5).map((n) => n === 0),
  supersedesPrevious: fc.nat(3).map((n) => n === 0),
  keyword: sometimes(between(0.1, 20)),
  cosine: sometimes(between(0.2, 1)),
  logit: sometimes(between(-12, 12)),
  grade: sometimes(between(0, 1)),
  coverage: between(0, 1),
  similarity: between(0, 1),
});

function signalsOf(text, notes) {
  let time = START;
  const entries = notes.map(({ content, source, hoursLater, isDuplicate }, at) => ({
    id: `entry-${at}`,
    revision: at,
    kind: 'note',
    content,
    source,
    created_at: (time += hoursLater * HOUR),
    utc_offset: at % 3 === 0 ? -480 : 0,
    duplicate_key: isDuplicate ? 'shared' : `key-${at}`,
  }));
  const scores = (name) =>
    new Map(notes.flatMap((each, at) => (each[name] === undefined ? [] : [[at, each[name]]])));
  const hits = (name) => [...scores(name)].map(([revision, score]) => ({ revision, score }));
  const isHit = (_, at) => (notes[at].keyword ?? notes[at].cosine) !== undefined;
  const query = parseQuery(text, DEFAULT_WEIGHTS, NOW);
  const around = (at) => ({ previous: at - 1, next: at + 1, secondNext: at + 2 });
  return {
    query,
    hits: {
      keyword: hits('keyword'),
      vector: hits('cosine'),
      cutoff: { keyword: 0, vector: 0.2 },
      unindexed: new Set(),
      inPeriod: new Set(),
      queryTerms: query.terms,
      matchedTerms: query.terms,
    },
    speakers: namedSpeakers(entries.filter(isHit), query, DEFAULT_WEIGHTS),
    baselineCosine: 0.1,
    embedderKnowsLanguage: true,
    rerankerKnowsLanguage: true,
    entries: entries.filter(isHit),
    conversation: {
      neighbours: new Map(entries.map((_, at) => [at, around(at)])),
      entries,
      openings: new Set([0, 1]),
      terms: new Map(entries.map((_, at) => [at, [...query.terms.keys()].slice(at % 3)])),
    },
    modelScores: { logits: scores('logit'), grades: scores('grade') },
    coverage: scores('coverage'),
    successors: entries
      .filter((_, at) => at > 0 && notes[at].supersedesPrevious)
      .map((entry) => ({
        supersededId: `entry-${entry.revision - 1}`,
        successorId: entry.id,
        next: entry,
      })),
    predecessors: [],
    similarityToBest: scores('similarity'),
  };
}

const searches = (queries = [...PRESENT, PAST, ...DATED], notes = note) =>
  fc
    .tuple(
      fc.constantFrom(...queries),
      fc.array(notes, { minLength: 1, maxLength: 24, size: 'max' }),
    )
    .map(([text, each]) => signalsOf(text, each));

/** Each weight from half to one and a half times its default, as a parameter search would try. */
const tunedWeights = fc.record(
  Object.fromEntries(
    Object.entries(DEFAULT_WEIGHTS).map(([name, value]) => [
      name,
      between(0.5, name === 'literalKeywordShare' || name === 'demotionFactor' ? 1.1 : 1.5).map(
        (factor) => factor * value,
      ),
    ]),
  ),
);

function ranked(signals, weights = DEFAULT_WEIGHTS) {
  const names = STAGES.flatMap(({ loads }) => loads ?? []);
  const loaders = Object.fromEntries(names.map((name) => [name, async () => signals[name]]));
  return rank(signals, loaders, weights);
}

function* stepsOf(signals) {
  let after = [];
  for (const { apply } of STAGES) {
    const before = after;
    after = apply(before, signals, DEFAULT_WEIGHTS);
    yield { name: apply.name, apply, before, after };
  }
}

const holds = (...parameters) =>
  fc.assert(fc.asyncProperty(...parameters), { seed: 13, numRuns: 100 });

describe('the stages of ranking', () => {
  it('change no argument, and give the same result each time', () =>
    holds(searches(), async (signals) => {
      const original = structuredClone(signals);
      for (const { name, apply, before, after } of stepsOf(signals)) {
        const [input, output] = structuredClone([before, after]);
        assert.deepEqual(apply(before, signals, DEFAULT_WEIGHTS), output, name);
        assert.deepEqual(before, input, name);
      }
      assert.deepEqual(signals, original);
    }));

  it('lose no duplicate group, and leave the components of earlier stages as they are', () =>
    holds(searches(), async (signals) => {
      for (const { name, before, after } of stepsOf(signals)) {
        for (const { entry, components } of before) {
          assert.ok(
            after.some((each) => each.entry.duplicate_key === entry.duplicate_key),
            name,
          );
          const now = after.find((each) => each.entry === entry)?.components ?? components;
          assert.deepEqual({ ...now, ...components }, now, name);
        }
      }
    }));

  it('give distinct matches, best first and scored from 0 to 1, whatever the weights', () =>
    holds(searches(), tunedWeights, async (signals, weights) => {
      const matches = await ranked(signals, weights);
      assert.equal(matches.length > 0, signals.entries.length > 0);
      assert.equal(new Set(matches.map(({ entry }) => entry.duplicate_key)).size, matches.length);
      matches.forEach(({ score, explanation }, at) => {
        assert.ok(score >= 0 && score <= (matches[at - 1]?.score ?? 1 + 1e-12), `${score}`);
        assert.ok(totalScore(explanation) <= totalScore(matches[Math.max(0, at - 1)].explanation));
      });
    }));

  it('add nothing to the fused score when their weights are 0', () => {
    const boosts = Object.keys(DEFAULT_WEIGHTS).filter((name) => /(Boost|Penalty)$/.test(name));
    const off = Object.fromEntries(
      [...boosts, 'rerankerWeight', 'gradeWeight'].map((name) => [name, 0]),
    );
    return holds(searches(), async (signals) => {
      const matches = await ranked(
        { ...signals, successors: [], similarityToBest: new Map() },
        { ...DEFAULT_WEIGHTS, ...off },
      );
      for (const { entry, explanation } of matches) {
        assert.ok(signals.entries.includes(entry));
        assert.equal(totalScore(explanation), explanation.components.fused);
      }
    });
  });

  const distinctNote = note.map((each) => ({ ...each, isDuplicate: false }));

  it('rank the current version of a fact above every match that it supersedes', () =>
    holds(searches(PRESENT.slice(0, 3), distinctNote), async (signals) => {
      const matches = await ranked(signals);
      for (const { supersededBy, score } of matches.filter((match) => match.supersededBy)) {
        assert.ok(matches.find(({ entry }) => entry.id === supersededBy).score > score);
      }
    }));

  it('add no successor that the filter excludes, and still name it', () =>
    holds(searches(undefined, distinctNote), async (drawn) => {
      // An earlier version is guessed only for a match that is not known to be superseded.
      const signals = { ...drawn, similarityToBest: new Map() };
      const successors = signals.successors.map((link) => ({ ...link, next: undefined }));
      const without = await ranked({ ...signals, successors: [] });
      const successorOf = ({ id }) =>
        successors.find((link) => link.supersededId === id)?.successorId;
      assert.deepEqual(
        await ranked({ ...signals, successors }),
        without.map((match) => ({ ...match, supersededBy: successorOf(match.entry) })),
      );
    }));
});
