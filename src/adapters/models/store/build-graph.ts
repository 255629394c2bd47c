import { Bert } from './bert-graph.js';
import { Deberta } from './deberta-graph.js';
import type { Architecture } from './model-files.js';
import { ModernBert } from './modern-bert-graph.js';
import { OnnxGraph } from './onnx-graph.js';
import type { Checkpoint } from './safetensors.js';

/**
 * Writes an int8 ONNX graph of a checkpoint, and closes that. The graph takes one sequence at a
 * time: there is no padding or mask, and no text changes the range that another is quantized to.
 */
export async function buildGraph(
  checkpoint: Checkpoint,
  architecture: Architecture,
  folder: string,
): Promise<void> {
  try {
    const graph = new OnnxGraph();
    const { relativePositions, modern } = architecture;
    const Encoder = relativePositions ? Deberta : modern ? ModernBert : Bert;
    await graph.save(folder, await new Encoder(graph, checkpoint, architecture).head());
  } finally {
    await checkpoint.close();
  }
}
