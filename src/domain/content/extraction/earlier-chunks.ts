// Where a chunk ends depends on where it starts, so one edit would move every later cut. The chunker
// therefore looks for the chunks of the file's earlier version, and cuts where they were cut.

/** Finds the earlier chunks that a text may start with. */
export class EarlierChunks {
  readonly #chunks: string[];
  /** The positions of the chunks, in the order of their texts. */
  readonly #sorted: number[];
  /** The position after the last one that was found again. */
  #expected = 0;

  constructor(chunks: string[]) {
    this.#chunks = chunks;
    this.#sorted = [...chunks.keys()].sort((a, b) =>
      chunks[a] === chunks[b] ? a - b : chunks[a]! < chunks[b]! ? -1 : 1,
    );
  }

  /**
   * The next one in order, which settles the choice in a text that repeats itself, and the two that
   * share the longest start with the text.
   */
  candidatesFor(text: string): { position: number; content: string }[] {
    let low = 0;
    for (let high = this.#sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.#chunks[this.#sorted[middle]!]! <= text) low = middle + 1;
      else high = middle;
    }
    return [this.#expected, this.#sorted[low - 1], this.#sorted[low]].flatMap((position = -1) => {
      const content = this.#chunks[position];
      return content === undefined ? [] : { position, content };
    });
  }

  markFound(position: number): void {
    this.#expected = position + 1;
  }
}

let current: EarlierChunks | undefined;

/** For the reader's process, which reads one file at a time: names that file's earlier chunks. */
export function setEarlierChunks(chunks: string[] = []): void {
  current = chunks.length > 0 ? new EarlierChunks(chunks) : undefined;
}

export function getEarlierChunks(): EarlierChunks | undefined {
  return current;
}
