import { toolError } from '../../common/errors.js';
import { deleteTool } from '../../contract/tools/delete.js';
import { deleteEntry } from '../../domain/content/writes/delete-entry.js';
import type { Store } from '../../domain/core/containers/store.js';
import { namedId } from '../../domain/core/entries/entry-keys.js';
import { defineTool, type Tool } from '../gate/handler.js';

export function createDeleteTool({ store }: { store: Store }): Tool {
  return defineTool(deleteTool, {
    async run(args, { caller: { container, scope } }) {
      const entryId = namedId({ id: args.entryId, key: args.key, scope }, 'entryId');
      if (entryId === undefined) throw toolError('entryId is required');
      const { duplicates, linkedIds, ...deletion } = await deleteEntry(store, container.id, {
        ...args,
        entryId,
        scope,
      });
      return {
        entryId,
        ...deletion,
        ...(args.includeDuplicates && { duplicatesDeleted: duplicates }),
        ...(args.withLinked && { linkedDeleted: linkedIds }),
      };
    },
  });
}
