// The path under which a URL is stored.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';

export const HTML = 'text/html';
const MAX_NAME_LENGTH = 60;
/** With the name and a source's prefix, this stays within the limit of a path. */
const MAX_FOLDERS_BYTES = 400;
const OFFICE = 'application/vnd.openxmlformats-officedocument';
const OPEN_DOCUMENT = 'application/vnd.oasis.opendocument';

/** The types that a crawl keeps, with their extensions. */
const DOCUMENTS = new Map([
  [HTML, '.html'],
  ['text/plain', '.txt'],
  ['text/markdown', '.md'],
  ['text/csv', '.csv'],
  ['application/pdf', '.pdf'],
  ['application/rtf', '.rtf'],
  ['application/epub+zip', '.epub'],
  ['application/msword', '.doc'],
  ['application/vnd.ms-excel', '.xls'],
  ['application/vnd.ms-powerpoint', '.ppt'],
  [`${OFFICE}.wordprocessingml.document`, '.docx'],
  [`${OFFICE}.spreadsheetml.sheet`, '.xlsx'],
  [`${OFFICE}.presentationml.presentation`, '.pptx'],
  [`${OPEN_DOCUMENT}.text`, '.odt'],
  [`${OPEN_DOCUMENT}.spreadsheet`, '.ods'],
  [`${OPEN_DOCUMENT}.presentation`, '.odp'],
]);
const DOCUMENT_EXTENSIONS = new Set(DOCUMENTS.values());
/** Not `.js`, since pages are named for libraries such as Node.js. */
const ASSET =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|woff2?|ttf|mp[34]|webm|mov|zip|gz|tgz|xz|bz2|exe|dmg|msi|deb|rpm|whl|jar|iso)$/i;

function extensionOf(url: string): string {
  return posix.extname(new URL(url).pathname).toLowerCase();
}

export function isAsset(url: string): boolean {
  return ASSET.test(extensionOf(url));
}

export function isDocument(url: string, type: string): boolean {
  const isUntyped = type === '' || type === 'application/octet-stream';
  return isUntyped ? DOCUMENT_EXTENSIONS.has(extensionOf(url)) : DOCUMENTS.has(type);
}

/** What a URL is taken for until its server has said. */
export function likelyType(url: string): string {
  const extension = extensionOf(url);
  return [...DOCUMENTS].find(([, usual]) => usual === extension)?.[0] ?? HTML;
}

function shortHash(text: string): string {
  return hash('sha256', text).slice(0, 8);
}

/** Decodes a segment, and replaces what no file name may hold. */
function toName(segment: string): string {
  const name = unescape(segment)
    .normalize()
    .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\u{10FFFF}/\\:*?"<>|]|^[.\s]|[.\s]$/gu, '_');
  const letters = Array.from(name);
  if (letters.length <= MAX_NAME_LENGTH) return name;
  return `${letters.slice(0, MAX_NAME_LENGTH - 9).join('')}~${shortHash(segment)}`;
}

/**
 * `guide/` becomes `guide/index.html`, and `guide/intro?page=2` becomes `guide/intro~page=2.html`.
 * `folder` is the part of the URL's path to leave out.
 */
export function pathOf(url: string, folder: string, type: string): string {
  const { pathname, search } = new URL(url);
  const segments = pathname.slice(folder.length).split('/');
  const last = segments.pop() || 'index';
  const own = /\.\w{1,10}$/.exec(last)?.[0] ?? '';
  const isApt =
    type === HTML ? /^\.x?html?$/i.test(own) : /^\.(?!php|aspx?|jsp|cgi)[a-z]/i.test(own);
  const extension = isApt ? own : (DOCUMENTS.get(type) ?? '');
  const stem = (isApt ? last.slice(0, -own.length) : last) + search.replace('?', '~');
  const folders = segments.filter(Boolean).map(toName);
  const isTooDeep = Buffer.byteLength(folders.join('/')) > MAX_FOLDERS_BYTES;
  const kept = isTooDeep ? [toName(segments.join('/'))] : folders;
  return [...kept, toName(stem || 'index') + extension].join('/');
}

/** For a URL whose usual path belongs to another. */
export function alternativePath(path: string, url: string): string {
  const extension = posix.extname(path);
  return `${path.slice(0, path.length - extension.length)}~${shortHash(url)}${extension}`;
}

/** Equal for the spellings under which servers commonly give one page. */
export function stemOf(url: string): string {
  return new URL(url).pathname.replace(/(?:\/index)?(?:\.html?|\.php)?\/?$/, '');
}
