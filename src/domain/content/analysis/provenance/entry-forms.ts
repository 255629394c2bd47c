// Tells notes, which state a fact or a few, from the parts of documents and conversations.
import { sql } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { EntryRow } from '../../../../adapters/database/tables.js';
import { HOUR } from '../../../../common/time.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { speakerOf } from '../../search/text/turns.js';

export const MAX_NOTE_CHARACTERS = 600;
/** How many entries on each side of a turn show that it is one, and how far away they may be. */
const CONTEXT_ENTRIES = 2;
const CONTEXT_TIME = 6 * HOUR;
const SPEAKER_CHARACTERS = 50;

export function isShortNote({ kind, content }: EntryRow): boolean {
  return kind === 'note' && content.length <= MAX_NOTE_CHARACTERS;
}

/**
 * Whether the entry is a turn of a conversation: it and the notes around it in its source read
 * "Name: text", and some of the names take turns. A lone "Decision: …" is a note.
 */
export async function isTurn(db: Queryable, entry: EntryRow): Promise<boolean> {
  const own = speakerOf(entry.content);
  if (own === undefined) return false;
  const { container_id: containerId, source, created_at: time, revision } = entry;
  const speakers = async (side: '<' | '>'): Promise<(string | undefined)[]> => {
    const order = side === '<' ? 'desc' : 'asc';
    const rows = await entriesOf(db, containerId)
      .select(sql<string>`substr(content, 1, ${sql.lit(SPEAKER_CHARACTERS)})`.as('start'))
      .where('source', '=', source)
      .where('scope', '=', entry.scope)
      .where('kind', '=', 'note')
      .where('created_at', '>=', time - CONTEXT_TIME)
      .where('created_at', '<=', time + CONTEXT_TIME)
      .where(({ eb, refTuple, tuple }) =>
        eb(refTuple('created_at', 'revision'), side, tuple(time, revision)),
      )
      .orderBy('created_at', order)
      .orderBy('revision', order)
      .limit(CONTEXT_ENTRIES)
      .execute();
    return rows.map(({ start }) => speakerOf(start));
  };
  const around = [own, ...(await speakers('<')), ...(await speakers('>'))];
  const distinct = new Set(around);
  return !distinct.has(undefined) && distinct.size > 1 && distinct.size < around.length;
}
