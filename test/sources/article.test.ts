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

  it('is refused if it is nested too deeply', () => {
    assert.throws(() => articleOf('<div>Text'.repeat(501)), /500 levels/);
  });

  it('stays the same when only scripts and menus change', () => {
    const at = (time) => `<nav>${time}</nav><main>${PROSE}<script>${time}</script></main>`;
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
