import assert from 'node:assert/strict';
import { parsePage } from '#dist/adapters/sources/web/parse-page.js';
import { toMarkdown } from '#dist/domain/content/extraction/documents/html-blocks.js';
import { parseHtml } from '#dist/domain/content/extraction/markup.js';

const PROSE = `<p>${'A sentence about the product, with enough words to count. '.repeat(12)}</p>`;
const MENU = '<ul><li><a href="/a">Menu one</a><li><a href="/b">Menu two</a></ul>';
const TABLE = '<table><tr><th>Option<th>Default<tr><td><a href="#r">retries</a><td>3</table>';
const CODE = '<pre><span class="comment">// Why</span>\n  <span class="header">run()</span></pre>';

const articleOf = (html) => String(parsePage({ bytes: Buffer.from(html) }).article);
const textOf = (html) => toMarkdown(parseHtml(articleOf(html)));

describe("a page's article", () => {
  const LAYOUTS = {
    landmarks: (content) =>
      `<header>Menu bar</header><main><nav>${MENU}</nav>${content}</main><footer>Menu foot</footer>`,
    'named boxes': (content) => `<div class="sidebar">${MENU}</div><div>${content}</div>`,
    'nameless boxes': (content) => `<div>${MENU}</div><div>${content}</div><p>Menu foot</p>`,
  };
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    it(`has all of the content and no menu, in a layout of ${name}`, () => {
      const content = `<h1>Title<a class="headerlink" href="#t">¶</a></h1><div>${PROSE}</div>
        <div class="sidebar">${TABLE}</div><aside>A short warning.</aside><div>${CODE}</div>`;
      assert.equal(textOf(layout(content)), toMarkdown(parseHtml(content.replace('¶', ''))));
    });
  }

  it('takes in code that is outside it, or behind a tab', () => {
    const tab = '<div role="tabpanel" hidden><pre>other()</pre></div>';
    assert.match(textOf(`<main>${PROSE}${tab}</main><div>${CODE}</div>`), /other\(\)[^]*run\(\)/);
  });

  it('keeps a short opening under its title, and drops a dialog', () => {
    const opening = '<h2>Release</h2><p>Upgrade now.</p>';
    const dialog = `<div role="dialog">${TABLE}</div>`;
    const article = `<div>${opening}<div>${PROSE.repeat(9)}</div></div>`;
    assert.equal(textOf(article + dialog), toMarkdown(parseHtml(article)));
  });

  const LISTINGS = {
    'a column of numbers':
      '<table><tr><td class="linenos"><pre>1\n2\n3</pre></td><td><pre>if a:\n\n  b(1)</pre></td></tr></table>',
    'numbers in its lines':
      '<pre><span class="ln">1</span>if a:\n<span class="ln">2</span>\n<span class="ln">3</span>  b(1)</pre>',
    'a box for each line':
      '<pre><div>if a:<br></div><div><div>\n</div></div><div>  b(1)<br></div></pre>',
    'no pre':
      '<div class="fragment"><div class="line">if a:</div>\n<div class="line"></div>\n<div class="line">  b(1)</div><div class="ttc">Tip</div></div>',
    'two variants':
      '<pre><input type="checkbox"><code class="mjs">if a:</code><code class="cjs">  b(1)</code></pre>',
  };
  for (const [layout, html] of Object.entries(LISTINGS)) {
    it(`has the lines of code that has ${layout}`, () => {
      assert.equal(textOf(`<main>${html}</main>`), '```\nif a:\n\n  b(1)\n```');
    });
  }

  it('keeps titles, sections and notes that are named like menus', () => {
    const html = `<div class="card-header"><a href="#answer">Can I cancel?</a></div>${PROSE}
      <div class="section" id="related-projects">${MENU}</div><footer>Without VAT.</footer>`;
    assert.equal(textOf(`<main>${html}</main>`), toMarkdown(parseHtml(html)));
  });

  it('is missing if its main is empty', () => {
    const frame = '<a href="#main">Skip to content</a><p>Appearance</p><main></main>';
    assert.equal(parsePage({ bytes: Buffer.from(frame) }).article, undefined);
    assert.match(textOf(frame + PROSE), /A sentence/);
  });

  it('is refused if it is nested too deeply', () => {
    assert.throws(() => articleOf('<div>Text'.repeat(501)), /500 levels/);
  });

  it('stays the same when only scripts, menus and the date of the build change', () => {
    const at = (time) => `<nav>${time}</nav><main><div class="toc"><button>${time}</button></div>
      ${PROSE}<script>${time}</script><footer>Last updated on ${time} May</footer></main>`;
    assert.equal(articleOf(at(1)), articleOf(at(2)));
  });

  it('is found in a page without a body, and keeps text that looks like markup', () => {
    const text = textOf('<TITLE>A &lt;b&gt; title</TITLE><P>Write &lt;body&gt; &amp;amp; more');
    assert.equal(
      text,
      toMarkdown(parseHtml('<h1>A &lt;b> title</h1>Write &lt;body> &amp;amp; more')),
    );
  });
});
