import { label } from '../fields.js';
import { faultOfPath } from './paths.js';

/** A folder among a container's paths. It is `''` for all of them, and otherwise ends in `/`. */
export const syncPrefix = label
  .transform((text, context) => {
    const prefix = text.replace(/\/?$/, '/').replace(/^\/$/, '');
    const message = faultOfPath(`${prefix}file`);
    if (message) context.addIssue({ code: 'custom', message, input: text });
    return prefix;
  })
  .describe('The folder that the paths are under, such as "docs". "/" stands for all paths.');
