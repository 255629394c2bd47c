// Builds Whisper's two graphs in int8. The encoder hears 30 seconds once; the decoder then runs for
// each token.
import { DECODER_FILES } from '../prepared-model.js';
import { logMelSpectrogram } from './log-mel-graph.js';
import { OnnxGraph } from './onnx-graph.js';
import { OMITTED, quantizedLookup, quantizedProduct } from './quantized-layers.js';
import type { Checkpoint } from './safetensors.js';
import type { WhisperArchitecture } from './whisper-config.js';

const KEY_AND_VALUE = ['k', 'v'];

/** The layers that both graphs are made of. A method returns the name of the value that it adds. */
class Layers {
  constructor(
    readonly graph: OnnxGraph,
    readonly checkpoint: Checkpoint,
    readonly heads: number,
  ) {}

  async weights(name: string): Promise<string> {
    const { values, shape } = await this.checkpoint.read(name);
    return this.graph.constant(values, shape);
  }

  async weightAndBias(name: string): Promise<string[]> {
    return [await this.weights(`${name}.weight`), await this.weights(`${name}.bias`)];
  }

  async linear(name: string, input: string): Promise<string> {
    const bias = this.checkpoint.has(`${name}.bias`) ? await this.weights(`${name}.bias`) : OMITTED;
    return quantizedProduct(this.graph, await this.checkpoint.read(`${name}.weight`), bias)(input);
  }

  async normalize(name: string, input: string): Promise<string> {
    return this.graph.apply('LayerNormalization', [input, ...(await this.weightAndBias(name))]);
  }

  async keysAndValues(name: string, input: string): Promise<string[]> {
    return [await this.linear(`${name}.k_proj`, input), await this.linear(`${name}.v_proj`, input)];
  }

  /** An attention block with its residual. `attended` gives the keys and values. */
  async attend(
    name: string,
    hidden: string,
    attended: (normalized: string) => Promise<string[]> | string[],
  ): Promise<string> {
    const normalized = await this.normalize(`${name}_layer_norm`, hidden);
    const attention = this.graph.apply(
      'com.microsoft:MultiHeadAttention',
      [await this.linear(`${name}.q_proj`, normalized), ...(await attended(normalized))],
      { num_heads: BigInt(this.heads) },
    );
    return this.graph.apply('Add', [hidden, await this.linear(`${name}.out_proj`, attention)]);
  }

  async feedForward(name: string, hidden: string): Promise<string> {
    const normalized = await this.normalize(`${name}.final_layer_norm`, hidden);
    const activated = this.gelu(await this.linear(`${name}.fc1`, normalized));
    return this.graph.apply('Add', [hidden, await this.linear(`${name}.fc2`, activated)]);
  }

  gelu(input: string): string {
    return this.graph.apply('com.microsoft:Gelu', [input]);
  }
}

/** From `samples` to `heard_k0`, `heard_v0`…: what each layer of the decoder attends to. */
async function buildEncoder(
  checkpoint: Checkpoint,
  architecture: WhisperArchitecture,
  folder: string,
): Promise<void> {
  const graph = new OnnxGraph();
  const layers = new Layers(graph, checkpoint, architecture.encoder_attention_heads);
  let hidden = logMelSpectrogram(graph, graph.floatInput('samples'), architecture.num_mel_bins);
  for (const stride of [1n, 2n]) {
    const operands = [hidden, ...(await layers.weightAndBias(`encoder.conv${stride}`))];
    hidden = layers.gelu(graph.apply('Conv', operands, { strides: [stride], pads: [1n, 1n] }));
  }
  hidden = graph.apply('Add', [
    graph.apply('Transpose', [hidden], { perm: [0n, 2n, 1n] }),
    await layers.weights('encoder.embed_positions.weight'),
  ]);
  for (let layer = 0; layer < architecture.encoder_layers; layer++) {
    const name = `encoder.layers.${layer}`;
    hidden = await layers.attend(`${name}.self_attn`, hidden, (normalized) =>
      layers.keysAndValues(`${name}.self_attn`, normalized),
    );
    hidden = await layers.feedForward(name, hidden);
  }
  hidden = await layers.normalize('encoder.layer_norm', hidden);

  // Split by head here, or attention would copy them into that order for every token.
  const byHead = BigInt64Array.of(0n, 0n, BigInt(architecture.decoder_attention_heads), -1n);
  const outputs: string[] = [];
  for (let layer = 0; layer < architecture.decoder_layers; layer++) {
    const projected = await layers.keysAndValues(`decoder.layers.${layer}.encoder_attn`, hidden);
    for (const [index, kind] of KEY_AND_VALUE.entries()) {
      const split = graph.apply('Reshape', [projected[index]!, graph.constant(byHead)]);
      const order = { perm: [0n, 2n, 1n, 3n] };
      outputs.push(graph.apply('Transpose', [split], order, `heard_${kind}${layer}`));
    }
  }
  await graph.save(folder, ...outputs);
}

/**
 * From one token to the `logits` of the next. It takes the keys and values of the tokens so far as
 * `past_k0`…, and gives them back with its own as `next_past_k0`….
 */
async function buildDecoder(
  checkpoint: Checkpoint,
  architecture: WhisperArchitecture,
  folder: string,
): Promise<void> {
  const graph = new OnnxGraph(undefined, DECODER_FILES);
  const layers = new Layers(graph, checkpoint, architecture.decoder_attention_heads);
  const vocabulary = await checkpoint.read('decoder.embed_tokens.weight');
  const positions = await layers.weights('decoder.embed_positions.weight');
  let hidden = graph.apply('Add', [
    quantizedLookup(graph, vocabulary),
    graph.apply('Gather', [positions, graph.input('positions')]),
  ]);
  const outputs: string[] = [];
  for (let layer = 0; layer < architecture.decoder_layers; layer++) {
    const name = `decoder.layers.${layer}`;
    hidden = await layers.attend(`${name}.self_attn`, hidden, async (normalized) => {
      const own = await layers.keysAndValues(`${name}.self_attn`, normalized);
      const all = KEY_AND_VALUE.map((kind, index) => {
        const past = graph.floatInput(`past_${kind}${layer}`);
        return graph.apply('Concat', [past, own[index]!], { axis: 1n }, `next_${past}`);
      });
      outputs.push(...all);
      return all;
    });
    hidden = await layers.attend(`${name}.encoder_attn`, hidden, () =>
      KEY_AND_VALUE.map((kind) => graph.floatInput(`heard_${kind}${layer}`)),
    );
    hidden = await layers.feedForward(name, hidden);
  }
  const last = await layers.normalize('decoder.layer_norm', hidden);
  const logits = quantizedProduct(graph, vocabulary)(last);
  await graph.save(folder, graph.apply('Identity', [logits], {}, 'logits'), ...outputs);
}

export async function buildWhisperGraphs(
  checkpoint: Checkpoint,
  architecture: WhisperArchitecture,
  folder: string,
): Promise<void> {
  await buildEncoder(checkpoint, architecture, folder);
  await buildDecoder(checkpoint, architecture, folder);
}
