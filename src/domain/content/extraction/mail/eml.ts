import type { Address, Email } from 'postal-mime';
import type { Extraction, InnerFile } from '../extraction.js';
import { TEXT_TYPES } from '../mime-types.js';
import { chunkMessage, describeAddress } from './message.js';
import { type Attachment, parseMail } from './parse-mail.js';

function headerOf(mail: Email, name: string): string | undefined {
  return mail.headers.find(({ key }) => key === name)?.value;
}

/** Whether the closing boundary is missing. Only a multipart email has one. */
function isTruncated(mail: Email, bytes: Buffer): boolean {
  const type = headerOf(mail, 'content-type') ?? '';
  const boundary = /^multipart.*boundary="?([^";]+)/is.exec(type)?.[1]?.trim();
  return boundary !== undefined && !bytes.includes(`--${boundary}--`);
}

function describeAddresses(addresses: Address[] = []): string {
  return addresses
    .flatMap((address) => (address.group?.length ? address.group : [address]))
    .map(({ name, address }) => describeAddress(name, address))
    .join(', ');
}

function toInnerFile({ filename, mimeType, charset, content }: Attachment): InnerFile {
  return {
    name:
      filename || (mimeType === TEXT_TYPES.eml ? 'attached message' : mimeType.replace('/', ' ')),
    statedType: mimeType,
    charset,
    read: async () => Buffer.from(content as ArrayBuffer),
  };
}

/** A picture or a style sheet that the HTML body uses. */
function isPartOfBody({ related, filename, mimeType }: Attachment): boolean {
  return (related || !filename) && /^(?:image\/|text\/css)/.test(mimeType);
}

export async function readEml(bytes: Buffer): Promise<Extraction> {
  const mail = await parseMail(bytes);
  return chunkMessage({
    subject: mail.subject,
    headers: {
      From: describeAddresses(mail.from && [mail.from]),
      'Reply-To': describeAddresses(mail.replyTo),
      To: describeAddresses(mail.to),
      Cc: describeAddresses(mail.cc),
      Bcc: describeAddresses(mail.bcc),
      // As written: in UTC it may be another day than it was for the sender.
      Date: headerOf(mail, 'date'),
    },
    text: mail.text,
    rich: mail.html,
    attachments: mail.attachments
      .filter((part) => !mail.html || !isPartOfBody(part))
      .map(toInnerFile),
    warnings: isTruncated(mail, bytes) ? ['The mail is incomplete: its end is missing.'] : [],
  });
}
