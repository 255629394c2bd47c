// The pair model is a published checkpoint plus the changes that models/pairs/train.py learned.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { sha256OfFiles } from '../../../common/file-checksum.js';
import { openCheckpoint, type Checkpoint, type Weights } from './safetensors.js';

const DELTA = fileURLToPath(new URL('../../../../models/pairs/delta.safetensors', import.meta.url));

export const PAIR_BASE_MODEL =
  'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a2b59cabb106aca4c287eed12e357e90eb';

export const pairDeltaBytes = (): Buffer => readFileSync(DELTA);

/** Adds the product of `b` and `a` to the matrix. */
function addProduct({ values }: Weights, b: Weights, a: Weights): void {
  const [rank = 0, columns = 0] = a.shape;
  for (const [at, factor] of b.values.entries()) {
    const [target, source] = [Math.floor(at / rank) * columns, (at % rank) * columns];
    for (let i = 0; i < columns; i++) values[target + i]! += factor * a.values[source + i]!;
  }
}

/**
 * Opens the base checkpoint with the delta applied. The delta replaces a tensor of the same name,
 * and adds the product of `<name>.lora_b` and `<name>.lora_a` to any other.
 */
export async function openPairCheckpoint(path: string): Promise<Checkpoint> {
  const delta = await openCheckpoint(DELTA);
  try {
    if ((await sha256OfFiles([path])) !== delta.metadata.base_sha256) {
      throw new Error(`it is not a copy of ${PAIR_BASE_MODEL}`);
    }
    const base = await openCheckpoint(path);
    return {
      ...base,
      async read(name) {
        if (delta.has(name)) return delta.read(name);
        const weights = await base.read(name);
        if (delta.has(`${name}.lora_a`)) {
          const [b, a] = [await delta.read(`${name}.lora_b`), await delta.read(`${name}.lora_a`)];
          addProduct(weights, b, a);
        }
        return weights;
      },
      close: () => base.close().finally(() => delta.close()),
    };
  } catch (error) {
    await delta.close();
    throw error;
  }
}
