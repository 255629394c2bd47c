// The default name model gets a second head, which models/names/train.py learned. It knows
// products, and the way that notes use first names.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { sha256OfFiles } from '../../../common/file-checksum.js';
import { openCheckpoint, type Checkpoint } from './safetensors.js';

const HEAD = fileURLToPath(new URL('../../../../models/names/head.safetensors', import.meta.url));

/** The layers whose outputs the head reads, counted from 1. */
export const TYPE_HEAD_LAYERS = [3, 6, 9, 12];

export const typeHeadBytes = (): Buffer => readFileSync(HEAD);

/** Opens a name model's checkpoint, with the head's tensors if they were trained on it. */
export async function openTaggerCheckpoint(path: string): Promise<Checkpoint> {
  const head = await openCheckpoint(HEAD);
  try {
    const fits = (await sha256OfFiles([path])) === head.metadata.base_sha256;
    const base = await openCheckpoint(path);
    const holderOf = (name: string): Checkpoint => (fits && head.has(name) ? head : base);
    return {
      ...base,
      has: (name) => holderOf(name).has(name),
      read: (name) => holderOf(name).read(name),
      close: () => base.close().finally(() => head.close()),
    };
  } catch (error) {
    await head.close();
    throw error;
  }
}
