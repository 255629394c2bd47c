// A note may state several facts, of which an update replaces only some. The `supersedes` edge then
// has `spans`: where in the earlier note those are.
import { z } from 'zod';
import type { EdgeRow } from '../../../adapters/database/tables.js';

/** The offsets of a text's first character, and of the one after its last. */
export type Span = [start: number, end: number];

const propertiesSchema = z.object({ spans: z.array(z.tuple([z.int(), z.int()])).optional() });

/** Undefined if the edge holds for the whole entry. */
export function spansOf({ properties }: Pick<EdgeRow, 'properties'>): Span[] | undefined {
  return propertiesSchema.safeParse(JSON.parse(properties ?? '{}')).data?.spans;
}
