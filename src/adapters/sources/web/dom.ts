// As much of the DOM as is used here. The server is compiled without the browser's types.

export interface PageElement {
  parentElement: PageElement | null;
  children: PageElement[];
  textContent: string;
  outerHTML: string;
  querySelector(selector: string): PageElement | null;
  querySelectorAll(selector: string): PageElement[];
  closest(selector: string): PageElement | null;
  matches(selector: string): boolean;
  contains(other: PageElement): boolean;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  before(text: string): void;
  replaceWith(other: PageElement): void;
  remove(): void;
}

export interface PageDocument extends Pick<PageElement, 'querySelector' | 'querySelectorAll'> {
  body: PageElement;
  createElement(name: string): PageElement;
  cloneNode(isDeep: true): PageDocument;
}

/** Of its text, without white space. */
export function lengthOf(element: PageElement): number {
  return element.textContent.replace(/\s+/g, '').length;
}
