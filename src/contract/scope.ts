import { z } from 'zod';
import { composedText } from './fields.js';

const LONGEST_SCOPE = 200;

function describeWrongType(input: unknown): string {
  if (input === null) return "must not be null: check that your user's id is set, or leave it out";
  if (typeof input === 'number') return `must be text: send "${input}", in quotes`;
  return 'must be one text';
}

/** Keeps an application's users or projects apart in one container. Letter case counts. */
export const scopeName = composedText
  .clone({ ...composedText.def, error: ({ input }) => describeWrongType(input) })
  .max(LONGEST_SCOPE, `must be at most ${LONGEST_SCOPE} characters`)
  // An application whose user id came out empty must not get everyone's entries.
  .refine((text) => text.trim() !== '', 'must not be blank')
  .refine((text) => !/\p{Cc}/u.test(text), 'must not contain control characters')
  // No URL can have these as a segment of its path.
  .refine((text) => text !== '.' && text !== '..', 'must not be "." or ".."');

/** A call honours a scope if its input has this as `scope`. The gate refuses one on all others. */
export const scopeArgument = scopeName
  .optional()
  .describe(
    'Only if you were given one: the user or project to act for. Sees its entries and shared ones.',
  );

/** In a result. */
export const shownScope = z.string().optional().describe('Absent if it is shared.');
