import { z } from 'zod';
import { PERMISSIONS, ROLES } from '../permissions.js';
import { composedText, label, storableText } from '../fields.js';

export const name = composedText.trim().min(1).max(100);
export const description = storableText.max(2000).nullable();
export const email = z.string().trim().toLowerCase().max(254).check(z.email());
export const password = z.string().min(8, 'must have at least 8 characters').max(1000);
export const token = z.string().max(200).describe('From the link.');
export const nonce = z.string().regex(/^[0-9a-fA-F]{48}$/, 'must be 48 hexadecimal characters');
export const visibility = z.enum(['private', 'public']);
export const role = z.enum(ROLES);
export const level = z.enum(PERMISSIONS);
export const slug = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'must be up to 63 of a-z, 0-9 and inner hyphens');

export const time = z.string().meta({ format: 'date-time' });
/** A person's address, as others see it. */
export const shownEmail = {
  email: z.string().nullable().describe('Null until it is confirmed.'),
  unconfirmedEmail: z.string().nullable().describe('As the person states it; anyone could.'),
};
export type ShownEmail = z.input<z.ZodObject<typeof shownEmail>>;

export const nothing = z.object({});

export const cursor = label.optional().describe('nextCursor of the previous page.');
export const nextCursor = z.string().nullable().describe('Null on the last page.');

export const toolList = z
  .array(label)
  .max(200)
  .nullish()
  .describe("Allow only these tools: built-in ones, or the container's own custom tools.");

export const language = z
  .enum(['auto', 'english', 'multilingual'], 'must be "auto", "english" or "multilingual"')
  .describe(
    'Which search models it uses. With "auto" it moves to multilingual ones once a real share of it is not English.',
  );
