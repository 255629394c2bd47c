import { BINARY_TYPES, extensionOf, type ReadableType, TEXT_TYPES } from './mime-types.js';
import type { Reader, SourceFile } from './extraction.js';
import { engineFor, type EngineKind } from './recognition/engine.js';

type Loader = () => Promise<Reader>;

const text: Loader = async () => (await import('./documents/text.js')).readText;
const delimited: Loader = async () => (await import('./tables/delimited.js')).readDelimited;
const workbook: Loader = async () => (await import('./tables/workbook.js')).readWorkbook;
const xml: Loader = async () => (await import('./records/xml.js')).readXml;

/** Each is imported only when a file needs it, as loading them all would slow every start. */
const LOADERS: Record<ReadableType, Loader> = {
  [BINARY_TYPES.pdf]: async () => (await import('./pdf/read-pdf.js')).readPdf,
  [BINARY_TYPES.docx]: async () => (await import('./word/docx.js')).readDocx,
  [BINARY_TYPES.pptx]: async () => (await import('./documents/pptx.js')).readPptx,
  [BINARY_TYPES.odt]: async () => (await import('./documents/odf.js')).readOdt,
  [BINARY_TYPES.rtf]: async () => (await import('./word/rtf.js')).readRtf,
  [BINARY_TYPES.epub]: async () => (await import('./documents/epub.js')).readEpub,
  [BINARY_TYPES.odp]: async () => (await import('./documents/odf.js')).readOdp,
  [BINARY_TYPES.doc]: async () => (await import('./word/doc.js')).readDoc,
  [BINARY_TYPES.ppt]: async () => (await import('./documents/ppt.js')).readPpt,
  [BINARY_TYPES.msg]: async () => (await import('./mail/msg.js')).readMsg,
  [BINARY_TYPES.zip]: async () => (await import('./bundles/archives.js')).readZip,
  [BINARY_TYPES.gz]: async () => (await import('./bundles/archives.js')).readGzip,
  [BINARY_TYPES.tar]: async () => (await import('./bundles/archives.js')).readTar,
  [BINARY_TYPES.xlsx]: workbook,
  [BINARY_TYPES.xls]: workbook,
  [BINARY_TYPES.ods]: workbook,
  [BINARY_TYPES.parquet]: async () => (await import('./tables/parquet.js')).readParquet,
  [TEXT_TYPES.txt]: text,
  [TEXT_TYPES.md]: text,
  [TEXT_TYPES.csv]: delimited,
  [TEXT_TYPES.tsv]: delimited,
  [TEXT_TYPES.json]: async () => (await import('./records/json.js')).readJson,
  [TEXT_TYPES.jsonl]: async () => (await import('./records/json.js')).readJsonLines,
  [TEXT_TYPES.xml]: xml,
  [TEXT_TYPES.rss]: xml,
  [TEXT_TYPES.html]: async () => (await import('./documents/html.js')).readHtml,
  [TEXT_TYPES.eml]: async () => (await import('./mail/eml.js')).readEml,
  [TEXT_TYPES.mbox]: async () => (await import('./mail/mbox.js')).readMbox,
  [TEXT_TYPES.ipynb]: async () => (await import('./documents/notebook.js')).readNotebook,
};

const MEDIA_LOADERS: Record<EngineKind, Loader> = {
  ocr: async () => (await import('./recognition/read-picture.js')).readPicture,
  speech: async () => (await import('./recognition/read-recording.js')).readRecording,
};

export function loadReader(file: SourceFile, bytes: Buffer): Promise<Reader> {
  const engine = engineFor(file.mimeType);
  if (engine) return MEDIA_LOADERS[engine]();
  // Many programs export "Excel files" that are really delimited text, HTML or XML.
  if (file.mimeType === TEXT_TYPES.txt && extensionOf(file.name) === 'xls') {
    return /^\W*</.test(bytes.toString('latin1', 0, 100)) ? workbook() : delimited();
  }
  return (LOADERS[file.mimeType as ReadableType] ?? text)();
}
