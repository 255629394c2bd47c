import { navigateTool } from '../../contract/tools/navigate.js';
import type { Store } from '../../domain/core/containers/store.js';
import { getEntry } from '../../domain/core/entries/entry-lookup.js';
import { linkedEntries } from '../../domain/core/entries/linked-entries.js';
import { listSiblings } from '../../domain/core/entries/list-entries.js';
import { listEdges } from '../../domain/core/entries/relationships.js';
import { defineTool, type Tool } from '../gate/handler.js';
import { presentEntries, presentEntry } from '../presenters/entries.js';
import { resourceLinkOf } from '../presenters/files.js';
import { presentLinked, presentRelationships } from '../presenters/relationships.js';

export function createNavigateTool({ store }: { store: Store }): Tool {
  return defineTool(navigateTool, {
    async run(args, { caller: { container, scope }, reserve }) {
      const { db } = store;
      const loader = { db, reserve, scope };
      const anchor = await getEntry(loader, container.id, args.entryId);
      if (args.mode === 'siblings') {
        const { entries, isTruncated } = await listSiblings(loader, anchor, args.range);
        return {
          siblings: await presentEntries(db, entries),
          ...(isTruncated && { siblingsTruncated: true }),
        };
      }
      if (args.mode === 'source') {
        const source = anchor.parent_id
          ? await getEntry(loader, container.id, anchor.parent_id)
          : anchor;
        if (source.kind !== 'composite') return { source: null };
        return { source: await presentEntry(db, source), ...(await resourceLinkOf(db, source)) };
      }
      const types = [args.type ?? []].flat();
      const { direction = 'both', limit, cursor } = args;
      return {
        relationships: presentRelationships(
          await listEdges(loader, anchor, { types, offset: args.offset }),
        ),
        ...(args.type !== undefined && { type: types }),
        entry: await presentEntry(db, anchor),
        ...(await presentLinked(
          db,
          await linkedEntries(loader, anchor, { types, direction, limit, cursor }),
        )),
      };
    },
  });
}
