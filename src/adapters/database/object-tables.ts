/** Each scope has objects of its own. Those of one name form a table in SQL. */
export interface ObjectRow {
  container_id: string;
  id: string;
  scope: string;
  name: string;
  /** The name in lower case. */
  name_key: string;
  /** A random id of the latest change to its records or profiles. */
  stamp: string;
}

export interface ProfileRow {
  container_id: string;
  object_id: string;
  source: string;
  /** The composite of the file whose rows it describes. Empty for written records. */
  composite_id: string;
  /** The workbook's sheet. Empty for anything else. */
  sheet: string;
  /** The schema entry that represents it. */
  entry_id: string;
  /** 0 while a file's rows are incomplete or replaced. */
  is_shown: 0 | 1;
  seen: number;
  /** JSON: the fields as the source states them. Null when they are inferred. */
  declaration: string | null;
  /** JSON: how often each field occurs, and with which types. */
  counts: string;
}

export interface ObjectTables {
  objects: ObjectRow;
  profiles: ProfileRow;
  /**
   * The log of each object's changes. Stamps are random, so a derived SQL table can tell whether it
   * was built from this log or from one that a restore replaced.
   */
  object_changes: {
    container_id: string;
    object_id: string;
    revision: number;
    stamp: string;
    /** JSON: the revisions of the records that were removed. */
    removed: string;
  };
  /** What a connector's record points to, whether or not the target has arrived. */
  lookups: { container_id: string; from_id: string; type: string; to_id: string };
}
