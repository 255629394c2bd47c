import { Bert } from './bert-graph.js';
import { OMITTED } from './quantized-layers.js';

/**
 * DeBERTa v3: BERT, except that tokens carry no position, and attention adds scores for the distance
 * between two tokens. Valid only for sequences so short that no two distances share an embedding.
 */
export class Deberta extends Bert {
  /** The embeddings of the distances that occur in the sequence. */
  #distances = '';
  /** For each head and each two tokens, the row of `#distances` that applies. */
  #distanceIndex = '';

  protected override async embeddings(): Promise<string> {
    const { graph } = this;
    const words = await this.wordEmbeddings();
    const positions = graph.input('positions');
    const last = graph.apply('ReduceMax', [positions]);
    const shifted = (values: string, by: Int32Array, shape?: number[]): string =>
      graph.apply('Add', [values, graph.constant(by, shape)]);

    const upToZero = graph.apply('Sub', [positions, last]);
    const distances = graph.apply('Concat', [upToZero, shifted(positions, Int32Array.of(1))], {
      axis: 1n,
    });
    const table = await this.checkpoint.read('encoder.rel_embeddings.weight');
    const rows = shifted(distances, Int32Array.of(table.shape[0]! / 2));
    const embedded = graph.apply('Gather', [graph.constant(table.values, table.shape), rows]);
    this.#distances = await this.normalize('encoder', embedded);

    const heads = this.architecture.attentionHeads;
    const index = graph.apply('Sub', [graph.apply('Transpose', [positions]), upToZero]);
    this.#distanceIndex = shifted(index, new Int32Array(heads), [1, heads, 1, 1]);
    return this.normalize('embeddings', words);
  }

  protected override async attention(name: string, rows: string, hidden: string): Promise<string> {
    const { graph } = this;
    const heads = BigInt(this.architecture.attentionHeads);
    const { shape } = await this.checkpoint.read(`${name}.query_proj.bias`);
    // Three kinds of score are added up, and scaled as one.
    const scale = 1 / Math.sqrt((3 * shape[0]!) / Number(heads));
    const byHead = (tokens: string): string => {
      const split = graph.apply('Reshape', [
        tokens,
        graph.constant(BigInt64Array.of(0n, 0n, heads, -1n)),
      ]);
      return graph.apply('Transpose', [split], { perm: [0n, 2n, 1n, 3n] });
    };
    const transposed = (scores: string): string =>
      graph.apply('Transpose', [scores], { perm: [0n, 1n, 3n, 2n] });
    const byDistance = (tokens: string, distances: string, index: string): string => {
      const scores = graph.apply('com.microsoft:FusedMatMul', [byHead(tokens), byHead(distances)], {
        transB: 1n,
        alpha: scale,
      });
      return graph.apply('GatherElements', [scores, index], { axis: 3n });
    };

    const toQuery = await this.projection(`${name}.query_proj`);
    const toKey = await this.projection(`${name}.key_proj`);
    const [query, key] = [toQuery(rows), toKey(hidden)];
    const value = await this.linear(`${name}.value_proj`, hidden);
    const index = rows === hidden ? this.#distanceIndex : this.firstRow(this.#distanceIndex, 2n);
    const bias = graph.apply('Add', [
      byDistance(query, toKey(this.#distances), index),
      transposed(byDistance(key, toQuery(this.#distances), transposed(index))),
    ]);
    return graph.apply(
      'com.microsoft:MultiHeadAttention',
      [query, key, value, OMITTED, OMITTED, bias],
      { num_heads: heads, scale },
    );
  }
}
