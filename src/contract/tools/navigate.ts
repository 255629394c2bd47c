import { z } from 'zod';
import { clamped, exactLabel, jsonObject, label, offset } from '../fields.js';
import { scopeArgument } from '../scope.js';
import { declareTool } from './declaration.js';
import { direction, entry, relationships, resourceLink } from './entries.js';

const linkedEntry = entry
  .omit({ contentType: true, properties: true })
  .extend({
    types: z.array(z.string()),
    direction,
    object: z.string().optional(),
    fields: jsonObject.optional(),
  })
  .meta({ id: 'LinkedEntry' });

export const navigateTool = declareTool({
  name: 'wire_navigate',
  title: 'Navigate from an entry',
  description:
    'Move outward from an entry, such as a search match. Mode "relationships" gives its edges and ' +
    'the entries at their far ends; "siblings" gives the chunks before and after it in its ' +
    'document; "source" gives the file or write that it was cut from. Read a match\'s _meta.wire ' +
    'hints first: they say whether there is anything to find.',
  effect: 'reads',
  permission: 'viewer',
  credits: 1,
  onByDefault: ['mcp', 'rest'],
  input: z.object({
    entryId: label.describe("The entry to start from, or a match's part.id."),
    mode: z
      .enum(['relationships', 'siblings', 'source'])
      .optional()
      .describe('Default "relationships".'),
    range: clamped(3, 1, 50, 'For "siblings": chunks on each side'),
    type: z
      .union(
        [exactLabel, z.array(exactLabel).max(100)],
        'must be a string or an array of at most 100 strings',
      )
      .optional()
      .describe('Edge types to keep. A term that ends in ":" matches by prefix.'),
    direction: direction.optional().describe('Which far ends to put in "linked". Default "both".'),
    limit: clamped(50, 1, 200, 'Size of "linked"'),
    cursor: label.optional().describe('For more of "linked": nextCursor of the previous result.'),
    offset: offset.describe('Edges to skip, when the lists were truncated.'),
    scope: scopeArgument,
  }),
  // Every key is optional, because the mode decides which are present.
  output: z
    .object({
      relationships,
      type: z.array(z.string()),
      entry,
      linked: z.array(linkedEntry),
      linkedTotal: z.number(),
      linkedTruncated: z.boolean(),
      nextCursor: z.string(),
      siblings: z.array(entry),
      siblingsTruncated: z
        .boolean()
        .describe('The farthest were left out for their size: go on from the outermost.'),
      source: entry.nullable(),
      resource_link: resourceLink,
    })
    .partial()
    .meta({ id: 'NavigateResult' }),
});

export type LinkedEntry = z.output<typeof linkedEntry>;
export type NavigateResult = z.output<typeof navigateTool.output>;
