import { z } from 'zod';
import type { SpeechSettings } from '../prepared-model.js';
import { jsonReader, type ReadModelFile } from './model-files.js';

const size = z.int().positive();
const architectureSchema = z.object({
  model_type: z.literal('whisper', 'only whisper is supported'),
  activation_function: z.literal('gelu', 'only gelu is supported'),
  d_model: size,
  num_mel_bins: size,
  encoder_layers: size,
  encoder_attention_heads: size,
  decoder_layers: size,
  decoder_attention_heads: size,
  max_target_positions: size,
});
export type WhisperArchitecture = z.output<typeof architectureSchema>;

const tokens = z.record(z.string(), z.int());
const generationSchema = z.object({
  decoder_start_token_id: z.int(),
  eos_token_id: z.int(),
  no_timestamps_token_id: z.int(),
  is_multilingual: z.boolean().default(true),
  lang_to_id: tokens.optional(),
  task_to_id: z.object({ transcribe: z.int() }).optional(),
});

export async function readWhisperConfig(
  read: ReadModelFile,
): Promise<{ architecture: WhisperArchitecture; settings: SpeechSettings }> {
  const parse = jsonReader(read);
  const architecture = await parse('config.json', architectureSchema);
  const generation = await parse('generation_config.json', generationSchema);
  const settings: SpeechSettings = {
    width: architecture.d_model,
    maxTokens: architecture.max_target_positions,
    startToken: generation.decoder_start_token_id,
    endToken: generation.eos_token_id,
    noTimestampsToken: generation.no_timestamps_token_id,
  };
  const { lang_to_id: languages, task_to_id: tasks } = generation;
  if (generation.is_multilingual && languages && tasks) {
    // A language's token is its code in a frame: <|de|>.
    const byCode = Object.entries(languages).map(([token, id]) => [token.slice(2, -2), id]);
    settings.multilingual = {
      transcribeToken: tasks.transcribe,
      languageTokens: Object.fromEntries(byCode),
    };
  }
  return { architecture, settings };
}
