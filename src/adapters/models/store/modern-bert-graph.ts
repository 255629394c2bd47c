import { Bert } from './bert-graph.js';
import { OMITTED } from './quantized-layers.js';
import type { ModernBertLayout } from './model-files.js';
import type { Weights } from './safetensors.js';

/** Added to the attention score of a token outside the window. */
const MASKED = -1e9;

/** Splits a matrix into `count` of equal height. */
function splitRows({ shape: [rows = 0, columns = 0], values }: Weights, count: number): Weights[] {
  const size = values.length / count;
  return Array.from({ length: count }, (_, at) => ({
    shape: [rows / count, columns],
    values: values.subarray(at * size, (at + 1) * size),
  }));
}

/**
 * ModernBERT: rotary positions, attention within a window in most layers, a gated feed-forward
 * layer, normalization before each block, and no biases.
 */
export class ModernBert extends Bert {
  get #layout(): ModernBertLayout {
    return this.architecture.modern!;
  }

  protected override async encoder(wanted: 'every token' | 'first token'): Promise<string> {
    const { graph, architecture } = this;
    const { globalEvery, globalTheta, localTheta } = this.#layout;
    const positions = graph.input('positions');
    const { shape } = await this.checkpoint.read('final_norm.weight');
    const headSize = shape[0]! / architecture.attentionHeads;
    const global = { rotate: this.#rotation(positions, globalTheta, headSize), bias: OMITTED };
    const local = {
      rotate: this.#rotation(positions, localTheta, headSize),
      bias: this.#windowBias(positions),
    };

    let hidden = await this.#norm('embeddings.norm', await this.wordEmbeddings('tok_embeddings'));
    for (let layer = 0; layer < architecture.layers; layer++) {
      const name = `layers.${layer}`;
      const { rotate, bias } = layer % globalEvery === 0 ? global : local;
      const input = layer === 0 ? hidden : await this.#norm(`${name}.attn_norm`, hidden);
      const [query, key, value] = await this.#linears(`${name}.attn.Wqkv`, input, 3);
      const attention = graph.apply(
        'com.microsoft:MultiHeadAttention',
        [rotate(query!), rotate(key!), value!, OMITTED, OMITTED, bias],
        { num_heads: BigInt(architecture.attentionHeads) },
      );
      const [mixed] = await this.#linears(`${name}.attn.Wo`, attention, 1);
      hidden = graph.apply('Add', [hidden, mixed!]);
      hidden = graph.apply('Add', [hidden, await this.#feedForward(name, hidden)]);
    }
    return this.#norm('final_norm', wanted === 'first token' ? this.firstRow(hidden) : hidden);
  }

  async #feedForward(name: string, hidden: string): Promise<string> {
    const { graph } = this;
    const input = await this.#norm(`${name}.mlp_norm`, hidden);
    const [widened, gate] = await this.#linears(`${name}.mlp.Wi`, input, 2);
    const activated =
      this.#layout.activation === 'gelu'
        ? graph.apply('com.microsoft:Gelu', [widened!])
        : graph.apply('com.microsoft:QuickGelu', [widened!], { alpha: 1 });
    const gated = graph.apply('Mul', [activated, gate!]);
    return (await this.#linears(`${name}.mlp.Wo`, gated, 1))[0]!;
  }

  /** The `count` linear layers that one matrix holds. Each token is scaled by its own peak first. */
  async #linears(name: string, input: string, count: number): Promise<string[]> {
    const { graph } = this;
    const peaks = graph.apply('Max', [
      graph.apply('ReduceMax', [graph.apply('Abs', [input])], { axes: [2n] }),
      graph.constant(Float32Array.of(1e-6)),
    ]);
    const scaled = graph.apply('Div', [input, peaks]);
    return splitRows(await this.checkpoint.read(`${name}.weight`), count).map((weights) =>
      graph.apply('Mul', [this.quantizedProduct(weights)(scaled), peaks]),
    );
  }

  async #norm(name: string, input: string): Promise<string> {
    const weight = await this.floatWeights(`${name}.weight`);
    const { epsilon } = this.architecture;
    return this.graph.apply('LayerNormalization', [input, weight], { epsilon });
  }

  #rotation(positions: string, theta: number, headSize: number): (input: string) => string {
    const { graph } = this;
    const shape = [this.#layout.positions, headSize / 2] as const;
    const angles = Float32Array.from(
      { length: shape[0] * shape[1] },
      (_, at) => Math.floor(at / shape[1]) / theta ** ((at % shape[1]) / shape[1]),
    );
    const tables = [Math.cos, Math.sin].map((of) => graph.constant(angles.map(of), [...shape]));
    const rows = graph.toInt64(positions);
    return (input) => graph.apply('com.microsoft:RotaryEmbedding', [input, rows, ...tables]);
  }

  /** For each two tokens, 0 if they are within half a window of each other. */
  #windowBias(positions: string): string {
    const { graph } = this;
    const { positions: length, localWindow } = this.#layout;
    const byDistance = new Float32Array(length).fill(MASKED, localWindow / 2 + 1);
    const column = graph.apply('Add', [
      graph.apply('Transpose', [positions]),
      graph.constant(Int32Array.of(0), [1, 1, 1, 1]),
    ]);
    const distances = graph.apply('Abs', [graph.apply('Sub', [column, positions])]);
    return graph.apply('Gather', [graph.constant(byDistance), distances]);
  }
}
