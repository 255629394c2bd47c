// How readers get the results of OCR and speech to text. A reader never runs an engine: it asks for
// what is stored. If that is missing, the file is read again once the ranges have run.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { groupBy } from '../../../common/collections.js';
import { type EngineUse, INCOMPLETE, OFF, readerVersionOf } from './reader-version.js';
import type { EngineKind, Range, Results } from './recognition/engine.js';

/** The `input` that is the uploaded file itself. An inner file's is the hash of its bytes. */
export const WHOLE_FILE = '';

export const SWITCHED_OFF: Record<EngineKind, string> = {
  ocr: 'OCR is switched off.',
  speech: 'Speech to text is switched off.',
};

/** A picture, a recording or pages of a PDF that an engine has yet to read. */
export interface Need {
  kind: EngineKind;
  input: string;
  mimeType: string;
  /** Only for a PDF. Any other input is needed whole. */
  pages?: number[];
}

/** A range that has run. Without an `end`, the input was refused as a whole. */
export interface FinishedRange {
  input: string;
  start: number;
  end: number | null;
  version: string;
  result?: unknown;
  error?: string;
}

export interface RecognitionOptions {
  /** The engines that are switched on. */
  engines?: EngineKind[];
  /** A file with a `FinishedRange` on each line. */
  resultsPath?: string;
  /** If set, each inner file that is needed is saved there, named by its `input`. */
  unpackTo?: string;
}

export interface Recognized<Kind extends EngineKind> {
  results: Results[Kind][];
  failures: (Range & { cause: string })[];
  /** Why none of it was tried. */
  refusal?: string;
}

/** The file can be read only after these have been recognized. Nothing of it has been yielded. */
export class RecognitionNeeded extends Error {
  constructor(readonly needs: Need[]) {
    super('The file needs OCR or speech to text');
  }
}

function pagesMissingFrom(ranges: FinishedRange[], pages: number[]): number[] {
  return pages.filter((page) => !ranges.some(({ start, end }) => start <= page && page < end!));
}

/** One reading of one uploaded file. */
export class Recognition {
  readonly #needs = new Map<string, Need>();
  readonly #uses: EngineUse[] = [];
  #finished: Promise<Map<string, FinishedRange[]>> | undefined;

  constructor(private readonly options: RecognitionOptions = {}) {}

  get needs(): Need[] {
    return [...this.#needs.values()];
  }

  get readerVersion(): string {
    return readerVersionOf(this.#uses);
  }

  /** Resolves to undefined, and notes the need, if the results are not stored yet. */
  async request<Kind extends EngineKind>(
    kind: Kind,
    bytes: Buffer,
    { mimeType, isInner }: { mimeType: string; isInner?: boolean },
    pages?: number[],
  ): Promise<Recognized<Kind> | undefined> {
    const { engines = [], unpackTo } = this.options;
    const input = isInner ? createHash('sha256').update(bytes).digest('hex') : WHOLE_FILE;
    const ranges = (await (this.#finished ??= this.#load())).get(input) ?? [];
    const missing = pages && pagesMissingFrom(ranges, pages);
    if (ranges.length > 0 && !missing?.length) return this.#use(kind, ranges);
    if (!engines.includes(kind)) {
      this.#uses.push([kind, OFF]);
      return { results: [], failures: [], refusal: SWITCHED_OFF[kind] };
    }
    if (unpackTo && isInner) await writeFile(join(unpackTo, input), bytes);
    this.#needs.set(input, { kind, input, mimeType, pages: missing });
    return undefined;
  }

  #use<Kind extends EngineKind>(kind: Kind, ranges: FinishedRange[]): Recognized<Kind> {
    const recognized: Recognized<Kind> = { results: [], failures: [] };
    for (const { start, end, version, result, error } of ranges) {
      this.#uses.push([kind, error === undefined || version === OFF ? version : INCOMPLETE]);
      if (error === undefined) recognized.results.push(result as Results[Kind]);
      else if (end === null) recognized.refusal = error;
      else recognized.failures.push({ start, end, cause: error });
    }
    return recognized;
  }

  async #load(): Promise<Map<string, FinishedRange[]>> {
    const { resultsPath } = this.options;
    const ranges: FinishedRange[] = [];
    const lines = resultsPath ? createInterface({ input: createReadStream(resultsPath) }) : [];
    for await (const line of lines) ranges.push(JSON.parse(line) as FinishedRange);
    ranges.sort((a, b) => a.start - b.start);
    return groupBy(ranges, (range) => range.input);
  }
}
