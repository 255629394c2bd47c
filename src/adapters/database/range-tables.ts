/** Pages or seconds of a file that OCR or speech to text works on. It goes once the file is read. */
export interface FileRangeRow {
  container_id: string;
  file_id: string;
  /** Counts from 1 in each file. Workflows name a range by it. */
  id: number;
  kind: 'ocr' | 'speech';
  /** The hash of an inner file, or empty for the file itself. */
  input: string;
  mime_type: string;
  starts_at: number;
  /** Not part of the range. Null while the length of the input is unknown. */
  ends_at: number | null;
  /** How often the engine has failed on it. */
  failures: number;
  /** The engine's version. Set once the range is finished, with either a result or an error. */
  version: string | null;
  error: string | null;
  result: string | null;
}
