// Judges by their vectors whether two entries are on the same subject, where no edge says so.
import { isDefaultSource } from '../../../core/entries/default-source.js';
import type { Preview } from '../../../core/entries/previews.js';
import { speakerOf } from '../text/turns.js';
import { inSameSession } from './stages/conversation.js';
import type { RankingWeights } from './weights.js';

export type Form = 'note' | 'json' | 'turn' | 'passage' | 'row';

export function formOf(entry: Preview, { maxNoteLength }: RankingWeights): Form {
  const { kind, content, content_type, object_id, part, source } = entry;
  const isJson = content_type === 'application/json';
  if (object_id || part || (isJson && kind === 'chunk')) return 'row';
  if (kind === 'chunk') return 'passage';
  if (!isDefaultSource(source) && speakerOf(content) !== undefined) return 'turn';
  if (content.length > maxNoteLength) return 'passage';
  return isJson ? 'json' : 'note';
}

/**
 * The similarity from which two entries count as being on one subject, given that for two notes.
 * Entries of one form are alike whatever their subject, so they need more. It is infinite for those
 * that cannot update each other: two rows, chunks of one document, and turns of one session.
 */
export function minSimilarity(
  earlier: Preview,
  later: Preview,
  forNotes: number,
  weights: RankingWeights,
): number {
  if ((earlier.parent_id ?? earlier.id) === (later.parent_id ?? later.id)) return Infinity;
  const forms = [formOf(earlier, weights), formOf(later, weights)];
  const areBoth = (form: Form): boolean => forms.every((each) => each === form);
  if (areBoth('row')) return Infinity;
  if (areBoth('passage')) return weights.samePassageSimilarity;
  if (areBoth('json')) return weights.sameFormSimilarity;
  if (areBoth('turn')) {
    return inSameSession(earlier, later, weights) ? Infinity : weights.sameFormSimilarity;
  }
  const areNotes = !forms.includes('row') && !forms.includes('passage');
  return areNotes ? forNotes : Math.max(forNotes, weights.sameSubjectSimilarity);
}
