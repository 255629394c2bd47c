import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { documentWeights, queryWeights } from '#dist/adapters/search-index/ranking.js';
import { distanceKm } from '#dist/common/geo.js';

export const newScope = (model = 'model') => ({ containerId: randomUUID(), model });

export function unit(...values) {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
}

export function termsOf(text) {
  const terms = new Map();
  for (const word of text.split(' ').filter(Boolean)) terms.set(word, (terms.get(word) ?? 0) + 1);
  return terms;
}

export function doc(revision, text, rest = {}) {
  const labels = { duplicateKey: `key ${revision}`, source: 'notes', tags: [], createdAt: 1000 };
  return { revision, terms: termsOf(text), vectors: [unit(1, 0, 0)], ...labels, ...rest };
}

export const batch = (after, through, added, removed = []) => ({ after, through, added, removed });

export function query(text, rest = {}) {
  return { terms: termsOf(text), vector: unit(1, 0, 0), filter: {}, limit: 10, ...rest };
}

export const revisionsOf = (hits) => hits.map(({ revision }) => revision);
export const ascending = (numbers) => [...numbers].sort((a, b) => a - b);
export const range = (count) => Array.from({ length: count }, (_, at) => at + 1);

export async function stored(index, scope) {
  const pages = [];
  for await (const page of index.revisions(scope)) pages.push(page);
  return ascending(pages.flat());
}

export function isInScope({ scope: own = '' }, { scope, withoutShared }) {
  return scope === undefined || own === scope || (own === '' && !withoutShared);
}

function passes(document, { tags = [], source, after, before, objectIds, within, ...rest }) {
  return (
    isInScope(document, rest) &&
    tags.every((tag) => document.tags.includes(tag)) &&
    (source === undefined || document.source === source) &&
    document.createdAt >= (after ?? -Infinity) &&
    document.createdAt < (before ?? Infinity) &&
    (!objectIds || objectIds.includes(document.objectId)) &&
    (!within || (document.location && distanceKm(within, document.location) <= within.radiusKm))
  );
}

function keywordScore(document, { terms }) {
  const held = documentWeights(document.terms);
  let score = 0;
  for (const [id, weight] of queryWeights(terms)) score += weight * (held.get(id) ?? 0);
  return score > 0 ? score : -Infinity;
}

function vectorScore(document, { vector }) {
  const cosine = (piece) => piece.reduce((sum, value, at) => sum + value * vector[at], 0);
  return Math.max(...document.vectors.map(cosine));
}

/** Compares with scoring every document. Near ties may come in either order. */
export function assertLikeNaiveSearch(found, documents, asked) {
  for (const [hits, scoreOf, tolerance] of [
    [found.keyword, keywordScore, 1e-4],
    [found.vector, vectorScore, 0.02],
  ]) {
    const scored = documents
      .filter((document) => passes(document, asked.filter))
      .map((document) => ({ ...document, score: scoreOf(document, asked) }))
      .filter(({ score }) => score > -Infinity)
      .sort((a, b) => a.score - b.score);
    const bestByKey = new Map(scored.map(({ duplicateKey, score }) => [duplicateKey, score]));
    const expected = ascending(bestByKey.values()).reverse().slice(0, asked.limit);
    assert.equal(hits.length, expected.length);
    const keys = hits.map((hit, rank) => {
      const document = scored.find(({ revision }) => revision === hit.revision);
      assert.ok(document, `${hit.revision} must not be found`);
      assert.ok(Math.abs(hit.score - document.score) < tolerance, 'its own score');
      assert.ok(Math.abs(hit.score - expected[rank]) < tolerance, 'the score due at its rank');
      return document.duplicateKey;
    });
    assert.equal(new Set(keys).size, keys.length);
  }
}
