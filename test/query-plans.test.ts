import assert from 'node:assert/strict';
import Sqlite from 'better-sqlite3';
import { migrateSchema } from '#dist/adapters/database/migrations/migrate-schema.js';
import { executorOf, sqliteDatabase } from '#dist/adapters/database/sqlite-dialect.js';
import { countFiles, listFiles } from '#dist/domain/content/files/file-rows.js';
import { updateFileVisibility } from '#dist/domain/content/objects/file-objects.js';
import { isWithinObjectLimit } from '#dist/domain/content/objects/object-limit.js';
import { listJobs } from '#dist/domain/core/jobs/job-lookup.js';
import { releaseWaitingJobs } from '#dist/domain/core/jobs/job-queue.js';

/** SQLite has no statistics here, so an empty database plans as a full one does. */
async function plansOf(work) {
  const connection = new Sqlite(':memory:');
  const db = sqliteDatabase(executorOf((sql) => connection.prepare(sql)));
  await migrateSchema({ kind: 'sqlite', transaction: (migrate) => migrate({ db }) });
  const plans = [];
  const explaining = (sql) => ({
    reader: true,
    raw: () => ({
      all(values) {
        plans.push(...connection.prepare(`explain query plan ${sql}`).all(values));
        return [];
      },
    }),
  });
  await work(sqliteDatabase(executorOf(explaining)));
  return plans.map((step) => step.detail).join('\n');
}

describe("a container's completed jobs", () => {
  for (const [occasion, work] of Object.entries({
    'a job ends': (db) =>
      releaseWaitingJobs({ db, container: { id: 'c_1' } }, { type: 'write', is_long: 0 }),
    'failed ones are listed': (db) => listJobs(db, 'c_1', { states: ['failed'], limit: 25 }),
  })) {
    it(`are not read when ${occasion}`, async () => {
      const plans = await plansOf(work);
      assert.match(plans, /jobs_by_state \(state=\? AND container_id=\?/);
      assert.doesNotMatch(plans, /SCAN jobs|\(container_id=\?\)/);
    });
  }
});

describe("other scopes' files and tables", () => {
  const container = { id: 'c_1', paused_at: null, backlog: 0 };
  for (const [occasion, work] of Object.entries({
    'files are listed': (db) => listFiles(db, 'c_1', { scope: 'a', limit: 25 }),
    'files are counted': (db) => countFiles(db, { container, scope: 'a' }),
    'a file changes': (db) => updateFileVisibility({ db, container }, 'a'),
    'an object is added': (db) => isWithinObjectLimit({ db, container }, 'files', { scope: 'a' }),
  })) {
    it(`are not read when ${occasion}`, async () => {
      const plans = await plansOf(work);
      assert.match(plans, /\(container_id=\? AND scope=\?/);
      assert.doesNotMatch(plans, /\(container_id=\?\)|composite_id>/);
    });
  }
});
