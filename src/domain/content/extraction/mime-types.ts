import { extname } from 'node:path';

const OFFICE = 'application/vnd.openxmlformats-officedocument';

/** The binary formats that are read, by their usual extension. */
export const BINARY_TYPES = {
  pdf: 'application/pdf',
  rtf: 'application/rtf',
  docx: `${OFFICE}.wordprocessingml.document`,
  pptx: `${OFFICE}.presentationml.presentation`,
  xlsx: `${OFFICE}.spreadsheetml.sheet`,
  xls: 'application/vnd.ms-excel',
  parquet: 'application/vnd.apache.parquet',
  ods: 'application/vnd.oasis.opendocument.spreadsheet',
  odt: 'application/vnd.oasis.opendocument.text',
  odp: 'application/vnd.oasis.opendocument.presentation',
  epub: 'application/epub+zip',
  doc: 'application/msword',
  ppt: 'application/vnd.ms-powerpoint',
  msg: 'application/vnd.ms-outlook',
  zip: 'application/zip',
  gz: 'application/gzip',
  tar: 'application/x-tar',
} as const;

export const TEXT_TYPES = {
  txt: 'text/plain',
  md: 'text/markdown',
  markdown: 'text/markdown',
  csv: 'text/csv',
  tsv: 'text/tab-separated-values',
  json: 'application/json',
  jsonl: 'application/jsonl',
  ndjson: 'application/jsonl',
  xml: 'application/xml',
  rss: 'application/rss+xml',
  html: 'text/html',
  htm: 'text/html',
  xhtml: 'text/html',
  eml: 'message/rfc822',
  mht: 'message/rfc822',
  mhtml: 'message/rfc822',
  mbox: 'application/mbox',
  ipynb: 'application/x-ipynb+json',
} as const;

export type ReadableType =
  (typeof BINARY_TYPES)[keyof typeof BINARY_TYPES] | (typeof TEXT_TYPES)[keyof typeof TEXT_TYPES];

/** Whether the type is text in a single encoding. An email has one for each MIME part. */
export function isPlainText(mimeType: string): boolean {
  const isMail = mimeType === TEXT_TYPES.eml || mimeType === TEXT_TYPES.mbox;
  return !isMail && Object.values<string>(TEXT_TYPES).includes(mimeType);
}

/** HTML and XML, which can declare their own encoding. */
export function isMarkup(mimeType = ''): boolean {
  return /[/+](?:html|xml)$/.test(mimeType);
}

export function extensionOf(name: string): string {
  return extname(name).slice(1).trim().toLowerCase();
}

/** Detects the OLE compound file format: Office before 2007, and later files with a password. */
export function isCompoundFile(bytes: Buffer): boolean {
  return bytes.toString('hex', 0, 8) === 'd0cf11e0a1b11ae1';
}

export function isZip(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 4) === 'PK\x03\x04';
}
