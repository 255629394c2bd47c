import { type Extraction, extractionOf } from '../extraction.js';
import { TEXT_TYPES } from '../mime-types.js';

/** The line before each message. Not all programs escape "From " in a body, so a header must follow. */
const SEPARATOR =
  /(?<=^|\n)From \S*(?: [^\n]{0,200})?\d\d:\d\d[^\n]{0,100}\n(?=[!-9;-~]+:)|(?<=^|\n\r?\n)From [^\n]{0,200}\n(?=[!-9;-~]+:)/;

/** Each message is an inner file. */
export function readMbox(bytes: Buffer): Extraction {
  const messages = bytes
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '')
    .split(SEPARATOR)
    .filter((message) => message.trim());
  const innerFiles = messages.map((message, index) => ({
    name: `message ${index + 1}`,
    statedType: TEXT_TYPES.eml,
    read: async () => Buffer.from(message.replace(/^>(?=>*From )/gm, ''), 'latin1'),
  }));
  return { ...extractionOf([]), innerFiles };
}
