import assert from 'node:assert/strict';
import fc from 'fast-check';
import { assertUnreadable, extract, readHere } from './support.js';

describe('reading JSON', () => {
  it('keeps types, nesting, odd names and long integers', async () => {
    const json =
      '[{"id":9007199254740993,"ID":"7","__proto__":{"a":[1]},"_source":true,"no":null}]';
    const { items } = await extract('a.json', json);
    assert.equal(
      items[0].json,
      '{"id":"9007199254740993","ID_2":"7","__proto__":{"a":[1]},"_source_2":true}',
    );
  });

  it('takes the only array of objects, and keeps what stands beside it', async () => {
    const { rows, text } = await readHere(
      'a.json',
      '{"page":1,"items":[{"n":1},{"n":"N/A"},{"n":"2"}]}',
    );
    assert.deepEqual(rows, [{ n: 1 }, {}, { n: 2 }]);
    assert.equal(text, '{"page":1}');
  });

  it('makes a table of each array of objects, also inside a wrapper', async () => {
    const arrays = '"paid":[{"n":1},{"n":2}],"owed":[{"m":"x"},null,{"m":"y"}],"page":1';
    for (const json of [`{${arrays}}`, `{"data":{${arrays}}}`]) {
      const { items, text, warnings } = await readHere('a.json', json);
      assert.deepEqual(
        items.filter(({ kind }) => kind === 'row').map(({ sheet, json }) => sheet + json),
        ['paid{"n":1}', 'paid{"n":2}', 'owed{"m":"x"}', 'owed{"m":"y"}'],
      );
      assert.match(text, /"page":1/);
      assert.deepEqual(warnings, ['Array "owed": Not a JSON object, and kept as text: item 2.']);
    }
  });

  it('keeps as text an object of very many arrays, and says so', async () => {
    const byId = Object.fromEntries(Array.from({ length: 21 }, (_, id) => [id, [{ id }]]));
    const { rows, warnings } = await readHere('a.json', JSON.stringify(byId));
    assert.deepEqual(rows, []);
    assert.match(warnings.join(), /21 arrays of objects/);
  });

  it('makes one entry of any other value, and chunks a large one', async () => {
    const content = '{"a":[1],"b":{"n":2}}';
    assert.deepEqual((await readHere('a.json', content)).items, [
      { kind: 'text', contentType: 'application/json', content },
    ]);
    const { chunks, text } = await readHere('a.json', JSON.stringify(Array(900).fill('word')));
    assert.ok(chunks.length > 1);
    assert.equal(JSON.parse(text).length, 900);
  });

  it('keeps an invalid line as text, and names it', async () => {
    const { rows, text, warnings } = await extract('a.ndjson', '{"n":1}\r\n\r\n{"n":\r\n{"n":3}');
    assert.deepEqual(rows, [{ n: 1 }, { n: 3 }]);
    assert.equal(text, '{"n":');
    assert.match(warnings.join(), /line 3/);
  });

  it('reads lines named .json and an array named .jsonl', async () => {
    const rows = [{ n: 1 }, { n: 2 }];
    assert.deepEqual((await readHere('a.json', '{"n":1}\n{"n":2}')).rows, rows);
    assert.deepEqual((await readHere('a.jsonl', JSON.stringify(rows, null, 2))).rows, rows);
  });

  it('reads comments, trailing commas and a code block, and keeps their words', async () => {
    const json = `[ // Ada's "list [
      {"id": 9007199254740993.0, "url": "http://a.example/*", "__proto__": [1,],}, /* 2 } */
    ]`;
    for (const name of ['a.json', 'a.jsonl']) {
      const { items, text } = await readHere(name, `Here:\n\`\`\`json\n${json}\n\`\`\`\nEnjoy.`);
      assert.equal(
        items[0].json,
        '{"id":"9007199254740993","url":"http://a.example/*","__proto__":[1]}',
      );
      assert.match(text, /Ada's "list[^]*2 \}[^]*Here:\s+Enjoy\./);
    }
    const lines = await readHere('a.json', '// two\n{"n":1,}\n{"n":2} // last');
    assert.deepEqual([lines.rows, lines.text], [[{ n: 1 }, { n: 2 }], '// two\n// last']);
  });

  it('names the line of a real error', async () => {
    for (const [json, cause] of [
      ['[\n{"n":1}\n{"n":2}]', /line 3: comma expected at \{/],
      ['```json\n[1,\n,2]\n```', /line 3: value expected/],
      ['[9007199254740993,\n{"n": oops}]', /line 2: invalid symbol at oops/],
      ['[{"n":1}]\n/* cut', /line 2: unexpected end of comment/],
    ] as const) {
      await assert.rejects(readHere('a.json', json), cause);
    }
  });

  it('reads the same with comments and trailing commas, and never when cut short', async () => {
    const property = fc.asyncProperty(
      fc.array(fc.record({ a: fc.jsonValue({ maxDepth: 2 }), n: fc.nat() }), { minLength: 1 }),
      fc.nat(),
      async (records, cut) => {
        const plain = JSON.stringify(records, null, 1);
        const loose = plain.replace(/\n *[\]}]/g, ', // "]\n/* , */$&');
        const expected = await readHere('a.json', plain);
        assert.deepEqual((await readHere('a.json', loose)).rows, expected.rows);
        const start = loose.slice(0, 1 + (cut % (loose.length - 1)));
        await assert.rejects(readHere('a.json', start), /incomplete on line \d/);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('fails on a file that is cut short or nested too deeply', async () => {
    await assertUnreadable(extract('a.json', '[{"n":1},\n{"n":"x'), /incomplete on line 2/);
    await assertUnreadable(extract('a.json', '['.repeat(100_000)), /nested more than 500/);
  });
});

describe('reading XML', () => {
  it('makes typed records of repeated elements', async () => {
    const { rows, text } = await extract(
      'a.xml',
      `<shop><owner>Ada</owner><items>
        <item id="1"><price currency="EUR">1,50</price><tag>a</tag><tag>b</tag><gone/></item>
        <item id="2"><price>2</price><name><![CDATA[<jar>]]> &amp; lid</name></item>
      </items></shop>`,
    );
    assert.deepEqual(rows, [
      { id: 1, price: 1.5, price_currency: 'EUR', tag: ['a', 'b'] },
      { id: 2, price: 2, name: '<jar> & lid' },
    ]);
    assert.equal(text, 'owner: Ada');
  });

  it('reads a document as text, and expands no entity', async () => {
    const xml = '<!DOCTYPE d [<!ENTITY e "more">]><d><p>A <b>hot</b> kiln</p><p>&e;</p></d>';
    const { text, warnings } = await readHere('a.xml', xml);
    assert.equal(text, 'p: A hot kiln\np: &e;');
    assert.match(warnings.join(), /not expanded/);
  });

  it('reads the items of RSS and Atom alike', async () => {
    const rss = `<rss><channel><title>News</title><item><title>Fired</title><link>https://a.example/1</link>
      <pubDate>Fri, 03 Apr 2026 12:00:00 +0200</pubDate><description>&lt;p>It &lt;b>held&lt;/b>.&lt;/p></description></item></channel></rss>`;
    const atom = `<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Fired</title><link href="https://a.example/1"/>
      <updated>2026-04-03T10:00:00Z</updated><summary>It held.</summary></entry></feed>`;
    for (const feed of [rss, atom]) {
      assert.deepEqual((await readHere('a.rss', feed)).rows, [
        {
          title: 'Fired',
          link: 'https://a.example/1',
          published: '2026-04-03T10:00:00Z',
          description: 'It held.',
        },
      ]);
    }
  });

  it('fails on a file that is cut short or nested too deeply', async () => {
    await assertUnreadable(extract('a.xml', '<a>\n<b>1</b>\n<b>2'), /<b> is still open on line 3/);
    await assertUnreadable(extract('a.xml', '<a><b/>'), /<a> is still open/);
    await assertUnreadable(extract('a.xml', '<a>'.repeat(100_000)), /nested more than 500/);
  });
});
