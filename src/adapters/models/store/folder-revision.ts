import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sha256OfFiles } from '../../../common/file-checksum.js';
import { chooseBuild } from './model-config.js';
import { CHECKPOINT, findOnnxFile, folderSource } from './model-source.js';

const FILES_THAT_SHAPE_RESULTS = [
  CHECKPOINT,
  'tokenizer.json',
  'vocab.txt',
  'config.json',
  'sentence_bert_config.json',
  'config_sentence_transformers.json',
  '1_Pooling/config.json',
];

/** The files of the folder's ONNX build, if that is what runs. */
async function onnxFilesOf(folder: string): Promise<string[]> {
  const source = folderSource(folder);
  const build = (await findOnnxFile(source)) && (await chooseBuild(folder, source));
  if (!build || !('file' in build)) return [];
  const { readOnnxFile } = await import('./onnx-file.js');
  const { dataFiles } = await readOnnxFile(build.file, join(folder, build.file));
  const denseFiles = build.dense.flatMap((dense) =>
    [CHECKPOINT, 'config.json'].map((file) => join(dense.folder, file)),
  );
  return [build.file, ...dataFiles.keys(), ...denseFiles];
}

/** A hash of a local model's files, used in its id where a hub model has its commit. */
export async function folderRevision(folder: string): Promise<string> {
  const files = [...FILES_THAT_SHAPE_RESULTS, ...(await onnxFilesOf(folder))];
  const paths = files.map((file) => join(folder, file));
  return (await sha256OfFiles(paths.filter((path) => existsSync(path)))).slice(0, 40);
}
