import { open, readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import {
  ModelProtoSchema,
  TensorProto_DataLocation as DataLocation,
  type GraphProto,
  type ModelProto,
  type TensorProto,
} from 'onnx-buf';
import { groupBy } from '../../../common/collections.js';

export interface OnnxFile {
  model: ModelProto;
  graph: GraphProto;
  /** The tensors that lie outside the graph, by the name of their file within the model. */
  dataFiles: Map<string, TensorProto[]>;
}

function tensorsOf({ initializer, node: nodes }: GraphProto): TensorProto[] {
  const inAttributes = nodes
    .flatMap((node) => node.attribute)
    .flatMap(({ t, tensors, g, graphs }) => [
      ...(t ? [t] : tensors),
      ...(g ? [g] : graphs).flatMap(tensorsOf),
    ]);
  return [...initializer, ...inAttributes];
}

function placeOf({ externalData }: TensorProto): Record<string, string | undefined> {
  return Object.fromEntries(externalData.map(({ key, value }) => [key, value]));
}

function parse(file: string, bytes: Uint8Array): ModelProto {
  try {
    return fromBinary(ModelProtoSchema, bytes);
  } catch (cause) {
    throw new Error(`${file} is not an ONNX file`, { cause });
  }
}

/** `file` is the graph's name within the model, and `path` is where it is on disk. */
export async function readOnnxFile(file: string, path: string): Promise<OnnxFile> {
  const model = parse(file, await readFile(path));
  const { graph } = model;
  if (!graph) throw new Error(`${file} holds no graph`);
  const external = tensorsOf(graph).filter((each) => each.dataLocation === DataLocation.EXTERNAL);
  const dataFiles = groupBy(external, (tensor) => {
    const { location = '' } = placeOf(tensor);
    if (/^[/\\]|^$|:|(^|[/\\])\.\.([/\\]|$)/.test(location)) {
      throw new Error(`${file} names data outside its folder: ${location}`);
    }
    return posix.join(posix.dirname(file), location);
  });
  return { model, graph, dataFiles };
}

/** Reads the tensors' bytes from their data file into the tensors. */
export async function loadData(file: string, path: string, tensors: TensorProto[]): Promise<void> {
  const data = await open(path);
  try {
    const { size } = await data.stat();
    for (const tensor of tensors) {
      const place = placeOf(tensor);
      const offset = Number(place.offset ?? 0);
      const length = Number(place.length ?? size - offset);
      if (offset + length > size) throw new Error(`${file} is cut short`);
      const { buffer } = await data.read(Buffer.alloc(length), 0, length, offset);
      tensor.rawData = buffer;
      tensor.dataLocation = DataLocation.DEFAULT;
      tensor.externalData = [];
    }
  } finally {
    await data.close();
  }
}
