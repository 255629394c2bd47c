import { label } from '../fields.js';

/** A folder among a container's paths. It is `''` for all of them, and otherwise ends in `/`. */
export const syncPrefix = label
  .transform((text) => text.replace(/\/?$/, '/').replace(/^\/$/, ''))
  .describe('The folder that the paths are under, such as "docs". "/" stands for all paths.');
