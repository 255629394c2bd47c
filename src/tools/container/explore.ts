import { toolError } from '../../common/errors.js';
import { exploreTool, OVERVIEW_GROUPS } from '../../contract/tools/explore.js';
import type { Store } from '../../domain/core/containers/store.js';
import { namedId } from '../../domain/core/entries/entry-keys.js';
import { getEntry } from '../../domain/core/entries/entry-lookup.js';
import { listNotes, visibleCounts } from '../../domain/core/entries/list-entries.js';
import { listEdges } from '../../domain/core/entries/relationships.js';
import { defineTool, type Tool } from '../gate/handler.js';
import { presentEntries, presentEntry } from '../presenters/entries.js';
import { resourceLinkOf } from '../presenters/files.js';
import { presentRelationships } from '../presenters/relationships.js';
import { readDocumentById } from './documents.js';
import { describeCuts, GROUP_SIZE, readGroups } from './overview.js';

export function createExploreTool({ store }: { store: Store }): Tool {
  return defineTool(exploreTool, {
    async run(args, { caller: { container, scope }, reserve }) {
      const { db } = store;
      const loader = { db, reserve, scope };
      if (args.mode === 'get' || args.mode === 'read') {
        const id = namedId({ ...args, scope });
        if (id === undefined) throw toolError(`id is required when mode is "${args.mode}"`);
        if (args.mode === 'read')
          return { document: await readDocumentById(loader, container.id, id, args) };
        const row = await getEntry(loader, container.id, id, args);
        return {
          entry: await presentEntry(db, row),
          relationships: presentRelationships(await listEdges(loader, row)),
          ...(await resourceLinkOf(db, row)),
        };
      }
      if (args.group !== undefined && args.group !== 'entries') {
        if (args.tag !== undefined && args.group !== 'composites') {
          throw toolError(`tag filters entries and composites, not ${args.group}`);
        }
        const { groups, nextOffset } = await readGroups(db, container.id, [args.group], {
          ...args,
          scope,
        });
        return { ...groups, ...describeCuts(nextOffset) };
      }
      const notes = await listNotes(loader, container.id, args);
      const entries = await presentEntries(db, notes.entries);
      const overview = args.group === undefined ? [...OVERVIEW_GROUPS] : [];
      const firstPage = { limit: GROUP_SIZE, offset: 0, tag: args.tag, scope };
      const { groups, nextOffset } = await readGroups(db, container.id, overview, firstPage);
      if (notes.isTruncated) nextOffset.entries = args.offset + entries.length;
      return {
        entries,
        count: entries.length,
        entryCount: (await visibleCounts(db, container, scope)).entry_count,
        ...groups,
        ...describeCuts(nextOffset),
      };
    },
  });
}
