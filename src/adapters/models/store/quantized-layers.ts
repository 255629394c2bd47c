import type { OnnxGraph } from './onnx-graph.js';
import { quantizeRows, transpose } from './quantize.js';
import type { Weights } from './safetensors.js';

/** Without VNNI, x86 adds pairs of byte products in 16 bits: 2 × 255 × 64 just fits. */
const WEIGHT_LIMIT = 64;
/** How ONNX leaves out an optional input. */
export const OMITTED = '';

/** Stores a linear layer's weights in 8 bits, and returns a function that applies it. */
export function quantizedProduct(
  graph: OnnxGraph,
  weights: Weights,
  bias = OMITTED,
): (input: string) => string {
  const { values, scales } = quantizeRows(weights, WEIGHT_LIMIT);
  const matrix = graph.constant(transpose(values, scales.length), weights.shape.toReversed());
  const operands = [matrix, graph.constant(scales), OMITTED, bias];
  return (input) => graph.apply('com.microsoft:DynamicQuantizeMatMul', [input, ...operands]);
}

/** Adds the input `ids`, and looks them up in a table that is stored in 8 bits. */
export function quantizedLookup(graph: OnnxGraph, table: Weights): string {
  const { values, scales } = quantizeRows(table, 127);
  const ids = graph.input('ids');
  return graph.apply('Mul', [
    graph.toFloat(graph.apply('Gather', [graph.constant(values, table.shape), ids])),
    graph.apply('Gather', [graph.constant(scales, [scales.length, 1]), ids]),
  ]);
}
