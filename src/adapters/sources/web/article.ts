// Cuts a page down to its article. What is kept is the page's own markup, for the HTML reader.
import { Readability } from '@mozilla/readability';
import { simplifyCodeBlocks } from './code-blocks.js';
import { lengthOf, type PageDocument, type PageElement } from './dom.js';

const MAIN = 'main, [role=main]';
/** The last two are DocBook's links to the pages before and after, and Doxygen's search. */
const NOT_CONTENT = `script:not([type^="math/tex"]), link, meta, base, template,
  button:is([class*=copy i], [id*=copy i], [aria-label*=copy i]),
  table[summary^="Navigation " i], #MSearchResultsWindow`;
const DIALOGS = `:is(dialog, [role=dialog]):not(:is(${MAIN}) *, :has(${MAIN}))`;
const HEADING_LINKS = `a[href*="#"]:is(.headerlink, .hash-link, .header-anchor, .anchor, .mark, [class$=anchor-link])`;
const LANDMARKS = `nav, [role=navigation], [role=banner], [role=contentinfo], [role=search]`;
const AROUND_ARTICLE = `:is(header, footer, aside):not(:is(main, article, section, [role=main]) *)`;
const MENU_NAME = nameOf(
  'nav|navbar|navigation|menu|sidebar|breadcrumbs?|pagination|footer|related',
);
const HEADER_NAME = nameOf('header');
const CONTENTS_NAME = nameOf('toc|table.of.contents');
const FOOTERS = ':is(footer, #footer, .footer):not(:is(blockquote, figure) *)';
/** What a generator writes under every page, often with a date that changes at each build. */
const IMPRINT = /last (?:updated|modified)|(?:generated|built) (?:on|by|with)|©|licensed under/i;
/** In characters. A longer footer may hold notes. */
const MAX_FOOTER = 400;
/** The most text of the buttons and labels around an empty `main`. */
const MAX_FRAME = 200;
/** What a docs page must never lose. */
const ESSENTIAL = 'pre, table:has(th), table:has(tr + tr > td + td):not(:has(table))';
const POSITION = 'data-stowage-position';
/** Text outside the guessed article, in characters and without links, that shows the guess wrong. */
const MAX_TEXT_OUTSIDE = 60;
/** Readability's time grows with the cube of the depth. */
const MAX_DEPTH_TO_GUESS = 100;
const MAX_DEPTH = 500;

/** Matches a class or id that has one of these words. */
function nameOf(words: string): RegExp {
  return new RegExp(`(?:^|[\\s_-])(?:${words})(?:$|[\\s_-])`, 'i');
}

function depthOf(root: PageElement): number {
  let depth = 0;
  for (let level = root.children; level.length > 0; depth++) {
    level = level.flatMap(({ children }) => children);
  }
  return depth;
}

/** The length of its text outside the elements that `controls` selects. */
function proseOf(element: PageElement, controls = 'a[href]'): number {
  const links = element.querySelectorAll(controls);
  return links.reduce((length, link) => length - lengthOf(link), lengthOf(element));
}

function isMostlyLinks(element: PageElement, controls?: string): boolean {
  return proseOf(element, controls) * 2 < lengthOf(element);
}

function isNamedMenu(element: PageElement): boolean {
  const name = `${element.getAttribute('class')} ${element.getAttribute('id')}`;
  if (CONTENTS_NAME.test(name)) return isMostlyLinks(element, 'a[href], button');
  // A section's id is made from its heading, and a card's header is a title that opens the card.
  if (element.matches('section, .section')) return false;
  const isHeaderMenu = (): boolean =>
    !element.querySelector('h2, h3, h4, h5, h6') && element.querySelectorAll('a[href]').length > 1;
  const isNamed = MENU_NAME.test(name) || (HEADER_NAME.test(name) && isHeaderMenu());
  return isNamed && isMostlyLinks(element);
}

function isBoilerplate(footer: PageElement): boolean {
  if (lengthOf(footer) > MAX_FOOTER) return false;
  return isMostlyLinks(footer) || IMPRINT.test(footer.textContent);
}

function holdsEssentials(element: PageElement): boolean {
  return element
    .querySelectorAll(ESSENTIAL)
    .some((found) => found.querySelector('th, code') || !isMostlyLinks(found));
}

/** Removes what is marked as a menu, or is named like one and consists of links. */
function removeMenus(body: PageElement): void {
  const remove = (selector: string, isMenu: (element: PageElement) => boolean): void => {
    for (const element of body.querySelectorAll(selector)) {
      const isKept = element.closest('pre, th') || element.querySelector(MAIN);
      if (!isKept && isMenu(element) && !holdsEssentials(element)) element.remove();
    }
  };
  // A heading that is itself the link to its section stays.
  remove(HEADING_LINKS, (link) => proseOf(link, '.sr-only') <= 1);
  remove(LANDMARKS, () => true);
  remove(AROUND_ARTICLE, (element) => isMostlyLinks(element));
  remove(
    ':is(div, section, ul, aside, header, footer):is([class], [id])',
    (element) => isNamedMenu(element) && !element.querySelector('h1'),
  );
  remove(FOOTERS, isBoilerplate);
}

function enclose(start: PageElement, others: PageElement[]): PageElement {
  let found = start;
  for (const other of others) while (!found.contains(other)) found = found.parentElement!;
  return found;
}

/**
 * Readability only says where the article is. Its own result is made for news, and drops tables,
 * short sections and code whose class looks like that of a comment.
 */
function guessArticle(document: PageDocument): PageElement {
  const { body } = document;
  if (depthOf(body) > MAX_DEPTH_TO_GUESS) return body;
  const elements = body.querySelectorAll('p, pre, li, td');
  for (const [at, element] of elements.entries()) element.setAttribute(POSITION, `${at}`);
  const copy = document.cloneNode(true);
  for (const element of elements) element.removeAttribute(POSITION);
  const serializer = (node: unknown): PageElement => node as PageElement;
  const content = new Readability(copy, { serializer }).parse()?.content;
  const [first, ...others] = (content?.querySelectorAll(`[${POSITION}]`) ?? []).map(
    (element) => elements[Number(element.getAttribute(POSITION))]!,
  );
  if (!first) return body;
  const titles = ['h1', 'h2', 'h3'].map((name) => body.querySelectorAll(name));
  let article = enclose(first, [...others, ...(titles.find(({ length }) => length > 0) ?? [])]);
  const prose = proseOf(body);
  const allowed = Math.min(MAX_TEXT_OUTSIDE, prose / 5);
  while (prose - proseOf(article) > allowed) article = article.parentElement!;
  return article;
}

/** Undefined if the page is only a frame around an empty `main`. */
function findArticle(document: PageDocument): PageElement | undefined {
  const { body } = document;
  const mains = body.querySelectorAll(MAIN);
  const [first, ...others] = mains.filter((element) => lengthOf(element) > 0);
  const isFrame = !first && mains.length > 0 && !body.querySelector(`h1, ${ESSENTIAL}`);
  if (isFrame && proseOf(body) <= MAX_FRAME) return undefined;
  const found = first ? enclose(first, others) : guessArticle(document);
  const essentials = body
    .querySelectorAll(ESSENTIAL)
    .filter((element) => !found.contains(element) && !isMostlyLinks(element));
  const article = enclose(found, essentials);
  // A row or an item means nothing without its table or list.
  return article.closest('table, ul, ol') ?? article;
}

/** `html` is undefined for a page without text, such as one that scripts fill. */
export function extractArticle(document: PageDocument): { html?: string; heading: string } {
  const { body } = document;
  if (depthOf(body) > MAX_DEPTH)
    throw new Error(`it is nested more than ${MAX_DEPTH} levels deep.`);
  for (const element of body.querySelectorAll(`${NOT_CONTENT}, ${DIALOGS}`)) element.remove();
  // The reader needs the styles to tell what is hidden or struck out.
  const styles = body.querySelectorAll('style');
  const title = body.querySelector('title:not(svg *)');
  for (const element of [...styles, title]) element?.remove();
  // Examples for other languages and systems are behind tabs.
  for (const panel of body.querySelectorAll('[role=tabpanel]')) {
    for (const name of ['hidden', 'style', 'class']) panel.removeAttribute(name);
  }
  simplifyCodeBlocks(document);
  removeMenus(body);
  const article = findArticle(document);
  const ownHeading = article?.querySelector('h1');
  const heading = (ownHeading ?? title)?.textContent.trim() ?? '';
  if (!article || lengthOf(article) === 0) return { heading };
  const head = [...(ownHeading || !title ? [] : [title]), ...styles].map((it) => it.outerHTML);
  const html = `<!doctype html>\n<meta charset="utf-8">\n${[...head, article.outerHTML].join('\n')}\n`;
  return { html, heading };
}
