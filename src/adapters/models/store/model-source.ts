import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadModelFile } from './model-files.js';

export const CHECKPOINT = 'model.safetensors';
/** Where exporters put a model's graph. Full precision comes first, as 8 bits harm some models. */
const ONNX_FILES = ['model', 'model_quantized', 'model_int8'].flatMap((name) => [
  `onnx/${name}.onnx`,
  `${name}.onnx`,
]);

export interface ModelFiles {
  read: ReadModelFile;
  has(file: string): Promise<boolean>;
}

/** Where a model's published files come from. */
export interface ModelSource extends ModelFiles {
  /** The path of a large file, which is put into `scratchFolder` if it has to be fetched. */
  fetch(file: string, scratchFolder: string): Promise<string>;
}

export async function findOnnxFile(files: ModelFiles): Promise<string | undefined> {
  for (const file of ONNX_FILES) if (await files.has(file)) return file;
  return undefined;
}

export function folderSource(folder: string): ModelSource {
  const has = async (file: string): Promise<boolean> => existsSync(join(folder, file));
  return {
    has,
    read: async (file) => ((await has(file)) ? readFile(join(folder, file), 'utf8') : undefined),
    async fetch(file) {
      if (!(await has(file))) throw new Error(`it has no ${file}`);
      return join(folder, file);
    },
  };
}
