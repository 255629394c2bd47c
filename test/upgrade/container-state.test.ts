import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { accounts } from '#dist/adapters/database/migrations/001-accounts.js';
import { content } from '#dist/adapters/database/migrations/002-content.js';
import { jobs } from '#dist/adapters/database/migrations/003-jobs.js';
import { objects } from '#dist/adapters/database/migrations/004-objects.js';
import { analysis } from '#dist/adapters/database/migrations/005-analysis.js';
import { teams } from '#dist/adapters/database/migrations/006-teams.js';
import { oauth } from '#dist/adapters/database/migrations/007-oauth.js';
import { lifecycle } from '#dist/adapters/database/migrations/008-lifecycle.js';
import { agents } from '#dist/adapters/database/migrations/009-agents.js';
import { containerState } from '#dist/adapters/database/migrations/015-container-state.js';
import { language } from '#dist/adapters/database/migrations/020-language.js';
import { schemaBuilder } from '#dist/adapters/database/migrations/schema-builder.js';
import { openSqliteDatabase } from '#dist/adapters/database/sqlite-database.js';
import { getAnalysisState } from '#dist/domain/content/analysis/analysis-state.js';
import { getSearchState } from '#dist/domain/content/search/indexing/search-state.js';
import { getContainer } from '#dist/domain/core/containers/containers.js';
import { findManager } from '#dist/domain/teams/agents/installs/container-managers.js';

const RELEASED = [accounts, content, jobs, objects, analysis, teams, oauth, lifecycle, agents];

const EMPTY = {
  id: 'empty',
  organization_id: 'org',
  creator_id: 'user',
  name: 'Name',
  tool_switches: '{}',
  revision: 0,
  embedding_generation: 0,
  next_embedding_generation: 0,
  retired_models: '[]',
  indexed_revision: 0,
  analyzed_revision: 0,
  entry_count: 0,
  eligible_count: 0,
  analyzed_count: 0,
  composite_count: 0,
  vector_count: 0,
  backlog: 0,
  stored_bytes: 0,
  created_at: 0,
};

/** In the middle of a reindex and of a pass, and managed by an agent that has been updated. */
const BUSY = {
  ...EMPTY,
  id: 'busy',
  revision: 90,
  eligible_count: 20,
  embedding_model: 'old',
  embedding_generation: 1,
  next_embedding_model: 'new',
  next_embedding_generation: 3,
  retired_models: '["abandoned"]',
  indexed_revision: 80,
  vector_count: 25,
  entity_graph: 0,
  analysis_cadence: 'manual',
  analyzed_revision: 40,
  analyzed_count: 12,
  agent_id: 'agent',
  manifest_hash: 'second',
  previous_manifest_hash: 'first',
};

describe('the columns that version 0.1.0 kept on the row of a container', () => {
  let folder, database;

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'stowage-test-'));
    database = openSqliteDatabase(join(folder, 'released.db'));
    await database.transaction(async (transaction) => {
      const schema = schemaBuilder(transaction.db, 'sqlite');
      for (const migration of RELEASED) await migration(schema);
      for (const row of [EMPTY, BUSY]) await transaction.insertMany('containers', [row]);
      await containerState(schema);
      await language(schema);
    });
  });

  after(async () => {
    await database.close();
    rmSync(folder, { recursive: true });
  });

  it('keep a reindex where it was', async () => {
    assert.deepEqual(await getSearchState(database.db, 'busy'), {
      containerId: 'busy',
      language: 'unknown',
      revision: 90,
      serving: { containerId: 'busy', model: 'old', generation: 1 },
      next: { containerId: 'busy', model: 'new', generation: 3 },
      lastGeneration: 3,
      retiredModels: ['abandoned'],
      indexedRevision: 80,
      vectorCount: 25,
    });
    assert.equal((await getSearchState(database.db, 'empty')).serving, undefined);
  });

  it('keep the settings and progress of analysis', async () => {
    assert.deepEqual(await getAnalysisState(database.db, 'busy'), {
      settings: { entityGraph: false, provenanceGraph: true, cadence: 'manual' },
      graphs: ['provenance'],
      analyzedRevision: 40,
      analyzedCount: 12,
      pendingCount: 8,
    });
  });

  it('keep the managing agent', async () => {
    const describeManager = async (id) =>
      findManager(database.db, await getContainer(database.db, id));
    assert.deepEqual(await describeManager('busy'), {
      agentId: 'agent',
      manifestHash: 'second',
      previousManifestHash: 'first',
    });
    assert.equal(await describeManager('empty'), undefined);
  });
});
