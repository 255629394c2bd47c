import { groupBy } from '../../../../common/collections.js';
import { describeLocator } from '../../../../contract/tools/locator.js';
import { NotRecognizedError, UnreadableFileError } from '../extracted.js';
import { type Extraction, extractionOf, type SourceFile } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Block } from '../model/document.js';
import type { Recognition, Recognized } from '../recognized.js';
import type { Range } from './engine.js';

/** A warning for each cause, in which ranges that touch are joined. */
function describeFailures({ failures }: Recognized<'speech'>): string[] {
  return [...groupBy(failures, (failure) => failure.cause)].map(([cause, ranges]) => {
    const joined: Range[] = [];
    for (const { start, end } of ranges) {
      if (joined.at(-1)?.end === start) joined.at(-1)!.end = end;
      else joined.push({ start, end });
    }
    const times = joined.map(({ start, end }) =>
      describeLocator({ startSeconds: start, endSeconds: end }),
    );
    return `Not transcribed: ${times.join(', ')}. ${cause}`;
  });
}

export async function readRecording(
  bytes: Buffer,
  file: SourceFile,
  recognition: Recognition,
): Promise<Extraction> {
  const recognized = await recognition.request('speech', bytes, file);
  if (!recognized) return extractionOf([]);
  const { results, failures, refusal } = recognized;
  if (refusal) throw new NotRecognizedError(refusal);
  const blocks = results
    .flatMap((result) => result.segments)
    .map(({ start, end, text }): Block => ({ kind: 'paragraph', text, seconds: [start, end] }));
  const warnings = [
    ...describeFailures(recognized),
    ...new Set(results.flatMap((result) => result.warnings ?? [])),
  ];
  const extraction = chunkDocument({ sections: [{ blocks }], warnings, isPlainText: true });
  if (extraction.total > 0) return extraction;
  if (failures.length > 0) throw new UnreadableFileError(warnings.join(' '));
  throw new NotRecognizedError(['No speech was found in the recording.', ...warnings].join(' '));
}
