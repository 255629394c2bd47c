export type Cadence = 'automatic' | 'manual';
export type Graph = 'entity' | 'provenance';

/** A container's analysis settings and progress. It has no row while both are at their defaults. */
export interface AnalysisStateRow {
  container_id: string;
  entity_graph: 0 | 1;
  provenance_graph: 0 | 1;
  cadence: Cadence;
  /** Entries up to this revision have had an analysis pass. */
  analyzed_revision: number;
  /** The notes and chunks among them. */
  analyzed_count: number;
}

export interface EntityRow {
  container_id: string;
  /** Of its entry. */
  id: string;
  scope: string;
  type: string;
  name: string;
  mentions: number;
  /** JSON: each name that entries use for it, with the number of those entries. */
  names: string;
}

/** One entry's statement. A `related_via` edge shows the newest for its two entities. */
export interface EntityRelationRow {
  container_id: string;
  from_id: string;
  to_id: string;
  entry_revision: number;
  entry_id: string;
  relation: string;
}

export interface AnalysisTables {
  analysis_states: AnalysisStateRow;
  entities: EntityRow;
  /** Finds entities by their normalised names. */
  entity_keys: { container_id: string; key: string; entity_id: string };
  entity_relations: EntityRelationRow;
  /** Which entries a graph has read, so that a full pass does not count them twice. */
  analyses: { container_id: string; entry_revision: number; graph: Graph };
}
