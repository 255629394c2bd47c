import type { Column, SourceLayout } from '../objects/layout.js';
import type { QueryParameter } from '../../../contract/tools/query.js';

export interface Statement {
  sql: string;
  params: QueryParameter[];
}

export interface ResultSet {
  columns: string[];
  rows: (string | number | null)[][];
  /** The statement has further rows, beyond the limits of a result. */
  truncated: boolean;
}

/** What the rows of one object in a derived table were built from. */
export interface ObjectState {
  id: string;
  scope: string;
  /** The last of the object's changes that they include. */
  revision: number;
  stamp: string;
  /** A hash of the object's file and declarations. If it changes, its rows are stored again. */
  basis: string;
}

/** A derived table. It holds the objects of one name. */
export interface TableState {
  name: string;
  hasScopeColumn: boolean;
  columns: Column[];
  objects: ObjectState[];
}

/** A derived database, and the version that it must have. Null accepts any. */
export interface DerivedFile {
  path: string;
  version: string | null;
}

export interface TableSource {
  source: string;
  seen: number;
  fields: SourceLayout['fields'];
}

/** Revision, entry id, source, and the values as JSON. */
export type RecordTuple = [number, string, string, string];

/** Records of one object. */
export interface RecordPage {
  /** Null for shared records. */
  scope: string | null;
  /** The keys of each declared source. */
  declared: [string, string[]][];
  records: RecordTuple[];
}

/** The derived database cannot be read, and must be built again. */
export class DamagedDatabaseError extends Error {}

/** Raise it when tables are defined differently: existing derived databases are then rebuilt. */
export const DERIVED_FORMAT = 2;
