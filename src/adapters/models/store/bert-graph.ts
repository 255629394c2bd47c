import type { Architecture } from './model-files.js';
import type { OnnxGraph } from './onnx-graph.js';
import { OMITTED, quantizedLookup, quantizedProduct } from './quantized-layers.js';
import type { Checkpoint, Weights } from './safetensors.js';
import { TYPE_HEAD_LAYERS } from './type-head.js';

/** Adds a BERT or RoBERTa checkpoint to a graph. A method returns the name of the value it adds. */
export class Bert {
  readonly #layerOutputs: string[] = [];

  constructor(
    protected readonly graph: OnnxGraph,
    protected readonly checkpoint: Checkpoint,
    protected readonly architecture: Architecture,
  ) {}

  async head(): Promise<string> {
    switch (this.architecture.head) {
      case 'mean':
        return this.graph.apply('ReduceMean', [await this.encoder('every token')], { axes: [1n] });
      case 'cls':
        return this.encoder('first token');
      case 'score': {
        const [dense, output] = this.architecture.firstPosition
          ? ['classifier.dense', 'classifier.out_proj']
          : ['pooler.dense', 'classifier'];
        const pooled = await this.floatLinear(dense, await this.encoder('first token'));
        return this.floatLinear(output, this.graph.apply('Tanh', [pooled]));
      }
      case 'tags':
        return this.tags();
      case 'classes': {
        const pooled = await this.floatLinear('pooler.dense', await this.encoder('first token'));
        return this.probabilities('classifier', this.graph.apply('com.microsoft:Gelu', [pooled]));
      }
    }
  }

  /** Each token's tags, followed by the type head's labels if the checkpoint has that head. */
  private async tags(): Promise<string> {
    const { graph } = this;
    const tags = await this.probabilities('classifier', await this.encoder('every token'));
    if (!this.checkpoint.has('types.dense.weight')) return tags;
    const read = TYPE_HEAD_LAYERS.map((layer) => this.#layerOutputs[layer - 1]!);
    const dense = await this.floatLinear('types.dense', graph.apply('Concat', read, { axis: 2n }));
    const activated = graph.apply('com.microsoft:Gelu', [dense]);
    const types = await this.probabilities('types.classifier', activated);
    return graph.apply('Concat', [tags, types], { axis: 2n });
  }

  private async probabilities(name: string, input: string): Promise<string> {
    return this.graph.apply('Softmax', [await this.floatLinear(name, input)]);
  }

  protected async encoder(wanted: 'every token' | 'first token'): Promise<string> {
    const { layers } = this.architecture;
    let hidden = await this.embeddings();
    for (let layer = 0; layer < layers; layer++) {
      const firstOnly = wanted === 'first token' && layer === layers - 1;
      const rows = firstOnly ? this.firstRow(hidden) : hidden;
      hidden = await this.layer(`encoder.layer.${layer}`, rows, hidden);
      this.#layerOutputs.push(hidden);
    }
    return hidden;
  }

  protected async wordEmbeddings(name = 'word_embeddings'): Promise<string> {
    return quantizedLookup(this.graph, await this.checkpoint.read(`embeddings.${name}.weight`));
  }

  protected async embeddings(): Promise<string> {
    const { graph } = this;
    const words = await this.wordEmbeddings();
    const lookUp = async (name: string, rows: string): Promise<string> =>
      graph.apply('Gather', [await this.floatWeights(`embeddings.${name}.weight`), rows]);
    const { firstPosition } = this.architecture;
    const integer = (value: number): string => graph.constant(Int32Array.of(value));
    const positions = graph.input('positions');
    const [rows, segments] = firstPosition
      ? [graph.apply('Add', [positions, integer(firstPosition)]), integer(0)]
      : [positions, graph.input('segments')];
    const positionsAndTypes = graph.apply('Add', [
      await lookUp('position_embeddings', rows),
      await lookUp('token_type_embeddings', segments),
    ]);
    return this.addAndNormalize('embeddings', words, positionsAndTypes);
  }

  protected async attention(name: string, rows: string, hidden: string): Promise<string> {
    return this.graph.apply(
      'com.microsoft:MultiHeadAttention',
      [
        await this.linear(`${name}.query`, rows),
        await this.linear(`${name}.key`, hidden),
        await this.linear(`${name}.value`, hidden),
      ],
      { num_heads: BigInt(this.architecture.attentionHeads) },
    );
  }

  /** Computes `rows`, which attend to all of `hidden`. */
  private async layer(name: string, rows: string, hidden: string): Promise<string> {
    const attention = await this.attention(`${name}.attention.self`, rows, hidden);
    const mixed = await this.linear(`${name}.attention.output.dense`, attention);
    const attended = await this.addAndNormalize(`${name}.attention.output`, mixed, rows);
    const widened = await this.linear(`${name}.intermediate.dense`, attended);
    const activated = this.graph.apply('com.microsoft:Gelu', [widened]);
    const narrowed = await this.perTokenScaledLinear(`${name}.output.dense`, activated);
    return this.addAndNormalize(`${name}.output`, narrowed, attended);
  }

  /** Adds the residual and normalizes. Several times faster than ONNX Runtime's fused operator. */
  private addAndNormalize(name: string, input: string, skip: string): Promise<string> {
    return this.normalize(name, this.graph.apply('Add', [input, skip]));
  }

  protected async normalize(name: string, input: string): Promise<string> {
    const weight = await this.floatWeights(`${name}.LayerNorm.weight`);
    const bias = await this.floatWeights(`${name}.LayerNorm.bias`);
    return this.graph.apply('LayerNormalization', [input, weight, bias], {
      epsilon: this.architecture.epsilon,
    });
  }

  protected async linear(name: string, input: string): Promise<string> {
    return (await this.projection(name))(input);
  }

  /** A linear layer that can be applied to several inputs, with one copy of its weights. */
  protected async projection(name: string): Promise<(input: string) => string> {
    const weights = await this.checkpoint.read(`${name}.weight`);
    return this.quantizedProduct(weights, await this.floatWeights(`${name}.bias`));
  }

  /**
   * A linear layer that scales each token by its own maximum first. After GELU a few tokens have
   * outliers, which would otherwise take up the whole 8-bit range.
   */
  private async perTokenScaledLinear(name: string, input: string): Promise<string> {
    const { graph } = this;
    const peaks = graph.apply('Max', [
      graph.apply('ReduceMax', [input], { axes: [2n] }),
      graph.constant(Float32Array.of(1)),
    ]);
    const scaled = graph.apply('Div', [input, peaks]);
    const product = this.quantizedProduct(await this.checkpoint.read(`${name}.weight`))(scaled);
    const restored = graph.apply('Mul', [product, peaks]);
    return graph.apply('Add', [restored, await this.floatWeights(`${name}.bias`)]);
  }

  protected quantizedProduct(weights: Weights, bias = OMITTED): (input: string) => string {
    return quantizedProduct(this.graph, weights, bias);
  }

  private async floatLinear(name: string, input: string): Promise<string> {
    const weights = await this.floatWeights(`${name}.weight`);
    const product = this.graph.apply('com.microsoft:FusedMatMul', [input, weights], { transB: 1n });
    return this.graph.apply('Add', [product, await this.floatWeights(`${name}.bias`)]);
  }

  protected firstRow(hidden: string, axis = 1n): string {
    const first = this.graph.constant(Int32Array.of(0));
    return this.graph.apply('Gather', [hidden, first], { axis });
  }

  protected async floatWeights(name: string): Promise<string> {
    const { values, shape } = await this.checkpoint.read(name);
    return this.graph.constant(values, shape);
  }
}
