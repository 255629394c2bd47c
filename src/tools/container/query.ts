import { queryTool } from '../../contract/tools/query.js';
import type { SqlEngine } from '../../domain/content/sql/sql-engine.js';
import { defineTool, type Tool } from '../gate/handler.js';

export function createQueryTool({ sql }: { sql: SqlEngine }): Tool {
  return defineTool(queryTool, {
    async run({ sql: text, params = [] }, { caller }) {
      const view = { containerId: caller.container.id, scope: caller.scope };
      const { columns, rows, truncated } = await sql.query(view, { sql: text, params });
      return { columns, rows, rowCount: rows.length, truncated };
    },
  });
}
