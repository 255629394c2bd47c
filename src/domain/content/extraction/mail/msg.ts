// Outlook's messages.
import { decompressRTF } from '@kenjiuno/decompressrtf';
import msgReader, { type FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';
import { decodeText } from '../decode-text.js';
import type { Extraction, InnerFile } from '../extraction.js';
import { TEXT_TYPES } from '../mime-types.js';
import { readRtfBlocks } from '../word/rtf.js';
import { chunkMessage, describeAddress, type Message } from './message.js';

type Reader = InstanceType<typeof msgReader.default>;

/** Code pages of mail that iconv-lite knows by another name. */
const ENCODINGS: Record<number, string> = {
  20127: 'cp1252', 20866: 'koi8-r', 21866: 'koi8-u', 28591: 'cp1252', 50220: 'iso-2022-jp',
  50221: 'iso-2022-jp', 51932: 'euc-jp', 51949: 'cp949', 54936: 'gb18030', 65001: 'utf-8',
}; // prettier-ignore

/** Windows stores the fields of a message in another encoding than these, in which it was sent. */
const STORED_AS = new Map([
  ['iso-2022-jp', 'cp932'],
  ['euc-jp', 'cp932'],
  ['koi8-r', 'cp1251'],
  ['koi8-u', 'cp1251'],
  ['utf-8', 'cp1252'],
  [undefined, 'cp1252'],
]);

function encodingOf(codePage: number | undefined): string | undefined {
  const name = ENCODINGS[codePage ?? 0] ?? `cp${codePage}`;
  return iconv.encodingExists(name) ? name : undefined;
}

/** A message that is not in Unicode names its code page among its fields, so it is read twice. */
function open(bytes: Buffer): [Reader, FieldsData] {
  const read = (ansiEncoding?: string): [Reader, FieldsData] => {
    const reader = new msgReader.default(new Uint8Array(bytes).buffer);
    reader.parserConfig = { ansiEncoding };
    return [reader, reader.getFileData()];
  };
  const [, { error, messageCodepage, internetCodepage }] = read();
  if (error) throw new Error(error);
  const sent = encodingOf(internetCodepage);
  return read(encodingOf(messageCodepage) ?? STORED_AS.get(sent) ?? sent);
}

async function richBodyOf(fields: FieldsData): Promise<Pick<Message, 'rich' | 'unread'>> {
  const { bodyHtml, html, compressedRtf, internetCodepage } = fields;
  if (bodyHtml) return { rich: bodyHtml };
  if (html) {
    const bytes = Buffer.from(html);
    const encoding = encodingOf(internetCodepage);
    return {
      rich: encoding
        ? iconv.decode(bytes, encoding)
        : await decodeText(bytes, { mimeType: TEXT_TYPES.html }),
    };
  }
  if (!compressedRtf) return {};
  const rtf = Buffer.from(decompressRTF([...compressedRtf]));
  // Outlook wraps an HTML or a plain body in RTF, and says so at its start.
  const origin = /\\from(html|text)/.exec(rtf.toString('latin1', 0, 200))?.[1];
  if (origin === 'text' && fields.body) return {};
  if (origin !== 'html') {
    const { blocks, unread } = await readRtfBlocks(rtf);
    return { rich: blocks, unread };
  }
  const options = { decode: iconv.decode, warn: () => {}, replaceSymbolFontChars: true };
  return { rich: String(deEncapsulateSync(rtf, options).text) };
}

function toInnerFile(reader: Reader, attachment: FieldsData): InnerFile {
  const { fileName, fileNameShort, name, innerMsgContent, attachMimeTag, dataId } = attachment;
  const hasBytes = innerMsgContent ?? dataId !== undefined;
  return {
    name: fileName || fileNameShort || name || 'attachment',
    statedType: attachMimeTag,
    read: async () => Buffer.from(hasBytes ? reader.getAttachment(attachment).content : []),
  };
}

export async function readMsg(bytes: Buffer): Promise<Extraction> {
  const [reader, fields] = open(bytes);
  const { recipients = [], attachments = [], headers = '' } = fields;
  // Within an organization, Exchange gives a path in its directory in place of an address.
  const address = (...known: (string | undefined)[]): string | undefined =>
    known.find((text) => text?.includes('@'));
  const recipientsOf = (type: string): string =>
    recipients
      .filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => describeAddress(name, address(smtpAddress, email)))
      .join(', ');
  const body = await richBodyOf(fields);
  const isInBody = ({ pidContentId: id }: FieldsData): boolean =>
    Boolean(id) && typeof body.rich === 'string' && body.rich.includes(`cid:${id}`);
  return chunkMessage({
    subject: fields.subject,
    headers: {
      From: describeAddress(
        fields.senderName,
        address(fields.senderSmtpAddress, fields.senderEmail),
      ),
      To: recipientsOf('to'),
      Cc: recipientsOf('cc'),
      Bcc: recipientsOf('bcc'),
      Date:
        /^Date: *(.+)/im.exec(headers)?.[1] ??
        fields.clientSubmitTime ??
        fields.messageDeliveryTime,
      Start: fields.apptStartWhole,
      End: fields.apptEndWhole,
      Location: fields.apptLocation,
    },
    text: fields.body,
    ...body,
    attachments: attachments.filter((one) => !isInBody(one)).map((one) => toInnerFile(reader, one)),
    warnings: /^IPM\.(?:Contact|Task|DistList)/i.test(fields.messageClass ?? '')
      ? ['Not read: the fields of this contact or task, apart from its subject and text.']
      : [],
  });
}
