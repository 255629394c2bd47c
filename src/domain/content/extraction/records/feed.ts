import { toMarkdown } from '../documents/html-blocks.js';
import { childElements, type Element, findAll, parseHtml, textOf } from '../markup.js';
import type { Fields } from './read-records.js';

/** The items of an RSS or Atom feed; none for other XML. */
export function feedItems(root: Element): Element[] {
  const isAtom = root.name === 'feed' && root.attributes.xmlns?.includes('/Atom');
  if (isAtom) return childElements(root, 'entry');
  return root.name === 'rss' || root.name === 'rdf:RDF' ? findAll(root, 'item') : [];
}

export function feedFields(item: Element): Fields {
  const first = (...names: string[]): Element | undefined =>
    names.flatMap((name) => childElements(item, name))[0];
  const link = childElements(item, 'link').find(
    ({ attributes }) => (attributes.rel ?? 'alternate') === 'alternate',
  );
  const published = textOf(first('pubDate', 'published', 'dc:date', 'updated')).trim();
  const summary = withoutMarkup(first('description', 'summary'));
  const content = withoutMarkup(first('content:encoded', 'content'));
  return [
    ['title', withoutMarkup(first('title'))],
    ['link', link?.attributes.href ?? textOf(link)],
    ['published', new Date(published).toJSON()?.replace('.000Z', 'Z') ?? published],
    ['description', summary || content],
    ['content', summary && content !== summary ? content : ''],
  ];
}

/** Feeds carry HTML either escaped or as elements. */
function withoutMarkup(field: Element | undefined): string {
  if (field && childElements(field).length > 0) return toMarkdown(field);
  const text = textOf(field);
  return /<\/\w+>|<(?:br|img|p)\b|&#?\w+;/i.test(text) ? toMarkdown(parseHtml(text)) : text.trim();
}
