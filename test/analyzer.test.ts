import assert from 'node:assert/strict';
import fc from 'fast-check';
import { DEFAULT_WEIGHTS } from '#dist/domain/content/search/ranking/weights.js';
import { analyzeQuery, documentTerms } from '#dist/domain/content/search/text/analyzer.js';
import { camelCaseParts } from '#dist/domain/content/search/text/camel-case.js';

const termsOf = (query) => [...analyzeQuery(query, DEFAULT_WEIGHTS).terms.keys()];

function matchesFully(text, query) {
  const held = documentTerms(text);
  return termsOf(query).length > 0 && termsOf(query).every((term) => held.has(term));
}

describe('analyzer', () => {
  for (const [text, query] of [
    ['She was running meetings', 'RUN meeting'],
    ['Café Zürich, Straße in Łódź', 'cafe zurich strasse lodz'],
    ['cafe\u0301', 'café'],
    ['İSTANBUL ΟΔΌΣ Ёлка', 'istanbul οδος елка'],
    ['ＡＢＣ１２３ ﬁnance Acme™', 'abc123 finance acme'],
    ['co\u00adoperate one\u200btwo', 'cooperate two'],
    ['Caroline’s dog', 'caroline'],
    ["l'école", 'ecole'],
    ['كَتَبَ ٣', 'كتب ٣'],
    ['हिन्दी भाषा', 'भाषा'],
    ['明天在北京开预算会议', '预算'],
    ['我的猫很可爱', '猫'],
    ['用Python写的ERR_4012错误', 'python err_4012'],
    ['東京でｺｰﾋｰを飲む', 'コーヒー'],
    ['พรุ่งนี้มีประชุมงบประมาณ', 'ประชุม'],
    ['내일 서울에서 회의가 있다', '서울 회의'],
    ['shipped 🚀', '🚀'],
    ['Tickets for The Who', 'the who'],
  ]) {
    it(`finds "${text}" by "${query}"`, () => assert.ok(matchesFully(text, query)));
  }

  for (const [identifier, part, lookAlike] of [
    ['ERR_4012', '4012', 'ERR_4013 and 4012'],
    ['v2.3.1', 'v2', 'v2.1.3'],
    ['ada.quill@example.com', 'quill', 'quill.ada@example.com'],
    ['zebra-end', 'zebra', 'the end of the zebra'],
    ['C++', 'c', 'C#'],
  ]) {
    it(`finds ${identifier} whole and by its subwords, and distinguishes it from a similar one`, () => {
      assert.ok(matchesFully(`See (${identifier}).`, identifier));
      assert.ok(matchesFully(`See ${identifier}.`, part));
      assert.ok(!matchesFully(lookAlike, identifier));
    });
  }

  for (const [name, words] of [
    ['rotateSigningKeys(store)', 'rotating signing key'],
    ['class HTTPRetryBudget', 'http retry budget'],
    ['api.listURLsForUser', 'list urls user'],
    ['sha256Sum', 'sha256 sum'],
    ['größeÄndern', 'andern'],
    ['MAX_RETRY_COUNT and __load_totals', 'retry count load totals'],
  ]) {
    it(`finds ${name} by its parts, and whole`, () => {
      assert.ok(matchesFully(name, words));
      assert.ok(matchesFully(name, name));
    });
  }

  it('splits a name from code in a query, but no brand, plural or key', () => {
    assert.deepEqual(termsOf('retryBudget'), ['retrybudget', 'retri', 'budget']);
    assert.deepEqual(termsOf('YouTube iPhone'), ['youtub', 'iphon']);
    assert.deepEqual(camelCaseParts('APIs aGVsbG8gd29ybGQhIQ'), []);
  });

  it('keeps marks that are part of the spelling', () => {
    assert.ok(!matchesFully('かき', 'かぎ'));
    assert.ok(!matchesFully('कल', 'काल'));
  });

  it('counts the terms of a document', () => {
    assert.deepEqual(Object.fromEntries(documentTerms('The cat with the cats')), {
      the: 2,
      with: 1,
      cat: 2,
    });
  });

  it('drops stop words from a query, but not acronyms', () => {
    assert.deepEqual(termsOf("Where didn't the cat go?"), ['cat', 'go']);
    assert.deepEqual(termsOf('what is the IT budget'), ['it', 'budget']);
    assert.deepEqual(termsOf('WHERE IS THE CAT'), ['cat']);
  });

  it('weighs a repeated query word more', () => {
    const weights = analyzeQuery('cat dog cat', DEFAULT_WEIGHTS).terms;
    assert.equal(weights.get('dog'), 1);
    assert.equal(weights.get('cat'), 2);
  });

  it('reads query syntax as plain words', () => {
    assert.deepEqual(termsOf('"x" OR (b* NEAR -c'), ['x', 'or', 'b', 'near', 'c']);
    assert.deepEqual(termsOf('"*" \0 \ud800'), []);
  });

  it('terminates on long runs of any character', () => {
    for (const unit of ['a', 'a-', '.', '预', '\u0323\u0301', 'ก\u0e48\u0e38', '\uff9e\u0301']) {
      assert.ok(documentTerms(`${unit.repeat(200_000)} zebra`).has('zebra'));
    }
  });

  it('finds any text by itself, with well-formed terms', () => {
    const unit = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 2 }),
      fc.string({ unit: 'grapheme', maxLength: 2 }),
      fc.constantFrom(' ', '-', "'s", 'the', 'Ab', '预', '\ud800', '\u0301'),
    );
    const property = fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
      const held = documentTerms(text);
      assert.equal(termsOf(text).length > 0, held.size > 0);
      for (const term of termsOf(text)) assert.ok(term && term.isWellFormed() && held.has(term));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
