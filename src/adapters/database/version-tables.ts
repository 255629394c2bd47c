// These tables have rows only while one version of a file is replacing another.

/** A chunk of the version in use that a new version will take over. */
export interface KeptChunkRow {
  container_id: string;
  /** The new version's composite. */
  composite_id: string;
  entry_id: string;
  /** The chunk's place in the new version. */
  position: number;
  properties: string;
  /** Its heading has changed, which is indexed with its text. */
  has_new_context: 0 | 1;
}

/** Revisions, both ends included, of chunks that no search may show. */
interface HiddenRangeRow {
  container_id: string;
  composite_id: string;
  first_revision: number;
  last_revision: number;
}

export interface VersionTables {
  kept_chunks: KeptChunkRow;
  hidden_ranges: HiddenRangeRow;
}
