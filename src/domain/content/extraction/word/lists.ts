import { ListCounter, type ListLevel } from '../documents/numbering.js';
import type { ParagraphRole } from '../documents/flow.js';
import { boxOfBullet } from '../documents/symbols.js';

const MAX_LIST_DEPTH = 8;

/** A use of a list's definition. All uses of one definition count on together. */
export interface WordList {
  definitionId: string;
  levels: (ListLevel | undefined)[];
  /** By depth, the number at which its first item starts the count again. */
  restarts: Map<number, number>;
}

/** Numbers the paragraphs of a Word document, which must be given in order. */
export class WordLists {
  private readonly counters = new Map<string, ListCounter>();

  constructor(private readonly lists: Map<string, WordList>) {}

  nextItem(listId: string, level: number): ParagraphRole['item'] {
    const list = this.lists.get(listId);
    if (!list) return undefined;
    const { definitionId, levels, restarts } = list;
    const depth = Math.min(Math.max(Math.trunc(level) || 0, 0), MAX_LIST_DEPTH);
    if (!this.counters.has(definitionId)) this.counters.set(definitionId, new ListCounter());
    const marker = this.counters.get(definitionId)!.next(levels, depth, restarts.get(depth));
    restarts.delete(depth);
    if (marker === '') return undefined;
    return { depth, marker: marker ?? boxOfBullet(levels[depth]?.template ?? '') };
  }
}
