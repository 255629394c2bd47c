// What Sentence Transformers runs after the encoder, according to a model's modules.json.
import { z } from 'zod';
import { jsonReader, type DenseModule, type Pooling, type ReadModelFile } from './model-files.js';

const modulesSchema = z.array(z.object({ type: z.string(), path: z.string().default('') }));
const poolingSchema = z.record(z.string(), z.unknown());
const denseSchema = z.object({ activation_function: z.string() });

const POOLINGS: Record<string, Pooling> = {
  mean: 'mean',
  mean_tokens: 'mean',
  // It differs from the mean only in length.
  mean_sqrt_len_tokens: 'mean',
  cls: 'cls',
  cls_token: 'cls',
  max: 'max',
  max_tokens: 'max',
  lasttoken: 'last',
};

/** Families that pool by CLS. Their ONNX builds are often published without the pooling file. */
const CLS_NAME =
  /(bge-|arctic-embed|granite-embedding|mxbai-embed|gte-(modernbert|multilingual))[^/\\]*$/i;

interface SentenceModules {
  /** Undefined if the model declares none. */
  pooling?: Pooling;
  pooledByName: Pooling;
  dense: DenseModule[];
  /** Why Stowage cannot compute these modules. A graph that includes them still runs. */
  unsupported?: string;
}

function poolingModes(config: Record<string, unknown>): string[] {
  const flags = Object.keys(config).filter((key) => key.startsWith('pooling_mode_') && config[key]);
  const modes = z.string().or(z.string().array()).safeParse(config.pooling_mode).data;
  return [modes ?? flags.map((flag) => flag.slice('pooling_mode_'.length))].flat();
}

export async function readSentenceModules(
  name: string,
  read: ReadModelFile,
): Promise<SentenceModules> {
  const parse = jsonReader(read);
  const [modules, poolingConfig] = await Promise.all([
    parse('modules.json', modulesSchema, []),
    parse('1_Pooling/config.json', poolingSchema, {}),
  ]);
  const mode = poolingModes(poolingConfig).join(' and ');
  const pooling = POOLINGS[mode];
  let unsupported = mode && !pooling ? `it pools by ${mode}, which is not supported` : undefined;
  const dense: DenseModule[] = [];
  for (const { type, path } of modules) {
    if (type.endsWith('.Dense')) {
      const { activation_function: activation } = await parse(`${path}/config.json`, denseSchema);
      if (!/\.(Tanh|Identity)$/.test(activation)) unsupported ??= `${activation} is not supported`;
      dense.push({ folder: path, hasTanh: activation.endsWith('.Tanh') });
    } else if (!/\.(Transformer|Pooling|Normalize)$/.test(type)) {
      unsupported ??= `its module ${type} is not supported`;
    }
  }
  return { pooling, pooledByName: CLS_NAME.test(name) ? 'cls' : 'mean', dense, unsupported };
}
