// What an engine for OCR or speech provides. Ranges, processes and stored results are built on it.
import type { OnDownload } from '../../../../adapters/http/download.js';
import type { Page } from '../pdf/read-page.js';

/** A local file. Its path has no extension. */
export interface MediaFile {
  path: string;
  mimeType: string;
}

/** Pages from 1, or seconds from 0. `end` is not part of it. */
export interface Range {
  start: number;
  end: number;
}

/** The part of an engine that runs in the server's process. */
export interface EngineSetup<Config = unknown> {
  /** Changes whenever results would: with the model or its languages. Files record it. */
  version: string;
  /** Downloads the models unless they are cached. Resolves to plain data for the `Engine`. */
  prepare(onDownload: OnDownload): Promise<Config>;
}

/**
 * The part that runs in a child process, one call at a time. It throws an `UnreadableFileError` if
 * the file is at fault, and an `OutageError` if the model or its endpoint is.
 */
export interface Engine<Config, Result> {
  /** The pages of a picture, or the seconds of a recording. */
  measure(file: MediaFile, config: Config): Promise<number>;
  recognize(file: MediaFile, range: Range, config: Config): Promise<Result>;
}

export interface OcrResult {
  /** Each takes the place of the page of the same number. */
  pages: Page[];
}

export interface SpeechResult {
  /** In seconds from the start of the file. */
  segments: { start: number; end: number; text: string }[];
  warnings?: string[];
}

export interface Results {
  ocr: OcrResult;
  speech: SpeechResult;
}

export type EngineKind = keyof Results;

/** An engine that is switched off is left out. */
export type Recognizers = Partial<Record<EngineKind, EngineSetup>>;

export function enginesOf(recognizers: Recognizers): EngineKind[] {
  return (Object.keys(recognizers) as EngineKind[]).filter((kind) => recognizers[kind]);
}

const PICTURE_TYPES = ['png', 'jpeg', 'tiff', 'webp', 'gif', 'bmp'].map((type) => `image/${type}`);

function isRecording(mimeType: string): boolean {
  return /^(?:audio|video)\//.test(mimeType);
}

/** The engine without which nothing of such a file can be read. */
export function engineFor(mimeType: string): EngineKind | undefined {
  if (PICTURE_TYPES.includes(mimeType)) return 'ocr';
  return isRecording(mimeType) ? 'speech' : undefined;
}
