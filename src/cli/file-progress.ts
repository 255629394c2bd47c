import type { FileSummary } from '../contract/tools/files.js';
import { stripControls } from './output.js';

/** How long the server holds a request while a command may have progress to show. */
export const PROGRESS_SECONDS = 5;

/** Says on standard error why a file takes long: a download, OCR, speech to text or an outage. */
export function createProgressPrinter(): (file: FileSummary) => void {
  const printed = new Map<string, string>();
  return ({ id, name, progress }) => {
    if (!progress || progress.stage === 'indexing' || printed.get(id) === progress.message) return;
    printed.set(id, progress.message);
    // On a terminal, the line takes the place of a progress bar, which is then drawn below it.
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    console.error(stripControls(`${name}: ${progress.message}`));
  };
}
