import { open } from 'node:fs/promises';
import { Float16Array } from '@petamoriken/float16';
import { z } from 'zod';

const MAX_HEADER_BYTES = 100_000_000;

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

export interface Weights {
  shape: number[];
  values: Float32Array;
}

export interface Checkpoint {
  metadata: Record<string, unknown>;
  has(name: string): boolean;
  read(name: string): Promise<Weights>;
  close(): Promise<void>;
}

let halfValues: Float32Array | undefined;

/** Looks each value up in a table of all 65,536, as converting them one by one takes minutes. */
function halvesToFloats(buffer: ArrayBuffer): Float32Array {
  halfValues ??= Float32Array.from(
    new Float16Array(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits).buffer),
  );
  const halves = new Uint16Array(buffer);
  const values = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) values[i] = halfValues[halves[i]!]!;
  return values;
}

/** A bfloat16 is the upper half of a float32. */
function bfloatsToFloats(buffer: ArrayBuffer): Float32Array {
  const bits = new Uint32Array(new Uint16Array(buffer));
  for (let i = 0; i < bits.length; i++) bits[i]! <<= 16;
  return new Float32Array(bits.buffer);
}

const DECODERS: Record<string, (buffer: ArrayBuffer) => Float32Array> = {
  F32: (buffer) => new Float32Array(buffer),
  F16: halvesToFloats,
  BF16: bfloatsToFloats,
};

/** Opens a checkpoint to read one tensor at a time, so that it is never all in memory. */
export async function openCheckpoint(path: string): Promise<Checkpoint> {
  const file = await open(path);

  async function readBytes(position: number, length: number): Promise<Buffer<ArrayBuffer>> {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    if (bytesRead < length) throw new Error('model.safetensors is cut short');
    return buffer;
  }

  try {
    const headerBytes = Number((await readBytes(0, 8)).readBigUInt64LE());
    if (headerBytes > MAX_HEADER_BYTES) throw new Error('model.safetensors is not safetensors');
    const header: object = JSON.parse((await readBytes(8, headerBytes)).toString());
    const entries = new Map(
      Object.entries(header).map(([name, it]) => [normalizeTensorName(name), it]),
    );
    return {
      metadata: entries.get('__metadata__') ?? {},
      has: (name) => entries.has(name),
      async read(name) {
        if (!entries.has(name)) throw new Error(`model.safetensors has no tensor ${name}`);
        const { dtype, shape, data_offsets: offsets } = entrySchema.parse(entries.get(name));
        const decode = DECODERS[dtype];
        if (!decode) throw new Error(`its weights are ${dtype}, not F32, F16 or BF16`);
        const bytes = await readBytes(8 + headerBytes + offsets[0], offsets[1] - offsets[0]);
        return { shape, values: decode(bytes.buffer) };
      },
      close: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Strips the prefix that checkpoints with a head add, and renames early BERT's gamma and beta. */
function normalizeTensorName(name: string): string {
  return name
    .replace(/^(deberta|roberta|bert|model)\./, '')
    .replace(/\.gamma$/, '.weight')
    .replace(/\.beta$/, '.bias');
}
