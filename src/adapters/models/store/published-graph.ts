// Wraps a model's own ONNX build so that it runs as Stowage's graphs do: it takes the same three
// inputs, gives one vector or score, and has its weights in a file that sessions share.
import { TensorProto_DataType as DataType, type ValueInfoProto } from 'onnx-buf';
import type { DenseModule, OnnxBuild, Pooling } from './model-files.js';
import { CHECKPOINT } from './model-source.js';
import { loadData, readOnnxFile } from './onnx-file.js';
import { OnnxGraph } from './onnx-graph.js';
import { openCheckpoint } from './safetensors.js';

/** Gives the path on disk of one of the model's files. */
export type FetchFile = (file: string) => Promise<string>;

/** The element type, and each dimension's size if that is fixed. */
function typeOf({ type }: ValueInfoProto): { element: number; shape?: (number | undefined)[] } {
  const tensor = type?.value.case === 'tensorType' ? type.value.value : undefined;
  return {
    element: tensor?.elemType ?? DataType.UNDEFINED,
    shape: tensor?.shape?.dim.map(({ value }) =>
      value.case === 'dimValue' ? Number(value.value) : undefined,
    ),
  };
}

/** Computes each input that the published graph asks for. */
function supplyInputs(graph: OnnxGraph, inputs: ValueInfoProto[], firstPosition: number): void {
  const ids = graph.input('ids');
  const plus = (values: string, amount: number): string =>
    graph.apply('Add', [values, graph.constant(Int32Array.of(amount))]);
  const zeros = (): string => graph.apply('Sub', [ids, ids]);

  function valueOf(input: ValueInfoProto): string {
    const { name } = input;
    if (name === 'input_ids') return ids;
    if (name === 'attention_mask') return plus(zeros(), 1);
    if (name === 'token_type_ids') return firstPosition > 0 ? zeros() : graph.input('segments');
    if (name === 'position_ids') return plus(graph.input('positions'), firstPosition);
    if (name.startsWith('past_key_values')) {
      // A decoder's cache, for one text and no earlier tokens.
      const shape = typeOf(input).shape?.map((size, axis) => size ?? (axis === 0 ? 1 : 0));
      return graph.constant(new Float32Array(), shape);
    }
    throw new Error(`its graph asks for the input ${name}, which Stowage cannot supply`);
  }

  if (!inputs.some(({ name }) => name === 'input_ids')) {
    throw new Error('its graph has no input named input_ids');
  }
  for (const input of inputs) {
    graph.apply('Cast', [valueOf(input)], { to: BigInt(typeOf(input).element) }, input.name);
  }
}

/** Uses only operators whose form is the same in every version of ONNX. */
function pool(graph: OnnxGraph, tokens: string, pooling: Pooling): string {
  if (pooling === 'cls' || pooling === 'last') {
    const index = graph.constant(Int32Array.of(pooling === 'cls' ? 0 : -1), []);
    return graph.apply('Gather', [tokens, index], { axis: 1n });
  }
  const channels = graph.apply('Transpose', [tokens], { perm: [0n, 2n, 1n] });
  const operator = pooling === 'mean' ? 'GlobalAveragePool' : 'GlobalMaxPool';
  return graph.apply('Flatten', [graph.apply(operator, [channels])]);
}

async function addDense(
  graph: OnnxGraph,
  input: string,
  { folder, hasTanh }: DenseModule,
  fetchFile: FetchFile,
): Promise<string> {
  const checkpoint = await openCheckpoint(await fetchFile(`${folder}/${CHECKPOINT}`));
  try {
    const { values, shape } = await checkpoint.read('linear.weight');
    const bias = checkpoint.has('linear.bias')
      ? (await checkpoint.read('linear.bias')).values
      : Float32Array.of(0);
    const operands = [input, graph.constant(values, shape), graph.constant(bias)];
    const output = graph.apply('Gemm', operands, { transB: 1n });
    return hasTanh ? graph.apply('Tanh', [output]) : output;
  } finally {
    await checkpoint.close();
  }
}

async function addHead(
  graph: OnnxGraph,
  outputs: ValueInfoProto[],
  { head, dense, unsupported }: OnnxBuild,
  fetchFile: FetchFile,
): Promise<string> {
  const named = (...names: string[]): ValueInfoProto | undefined =>
    outputs.find(({ name }) => names.includes(name));
  const lacks = (what: string): Error =>
    new Error(`its graph gives no ${what}, only ${outputs.map(({ name }) => name).join(', ')}`);

  if (head === 'score') {
    if (!named('logits')) throw lacks('logits');
    return graph.toFloat('logits');
  }
  const pooled = named('sentence_embedding', 'text_embeds');
  if (pooled) return graph.toFloat(pooled.name);
  if (unsupported) throw new Error(unsupported);
  const tokens =
    named('last_hidden_state', 'token_embeddings') ??
    outputs.find((output) => output.name !== 'logits' && typeOf(output).shape?.length === 3);
  if (!tokens) throw lacks('embeddings');
  let vector = pool(graph, graph.toFloat(tokens.name), head);
  for (const module of dense) vector = await addDense(graph, vector, module, fetchFile);
  return vector;
}

export async function wrapPublishedGraph(
  build: OnnxBuild,
  fetchFile: FetchFile,
  folder: string,
): Promise<void> {
  const published = await readOnnxFile(build.file, await fetchFile(build.file));
  const { input, output, initializer } = published.graph;
  const graph = new OnnxGraph(published.model);
  // Early versions of ONNX list the weights among the inputs.
  const weights = new Set(initializer.map(({ name }) => name));
  const required = input.filter(({ name }) => !weights.has(name));
  supplyInputs(graph, required, build.firstPosition);
  const result = await addHead(graph, output, build, fetchFile);
  for (const [file, tensors] of published.dataFiles) {
    await loadData(file, await fetchFile(file), tensors);
  }
  await graph.save(folder, result);
}
