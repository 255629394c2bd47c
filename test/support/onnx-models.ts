// Tiny models in the layout of a standard ONNX export, whose outputs are easy to work out.
import { create, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema, TensorProto_DataType as DataType } from 'onnx-buf';

const bytesOf = (values) => Buffer.from(Float32Array.from(values).buffer);

function valueInfo(name, elemType, shape) {
  const dim = shape.map((size) => ({
    value:
      typeof size === 'number'
        ? { case: 'dimValue', value: BigInt(size) }
        : { case: 'dimParam', value: size },
  }));
  return { name, type: { value: { case: 'tensorType', value: { elemType, shape: { dim } } } } };
}

const special = (id) => ({ SpecialToken: { id, type_id: 0 } });
const sequence = (id) => ({ Sequence: { id, type_id: 0 } });

/** Frames text as XLM-R does. As in ModernBERT, the special tokens are outside the vocabulary. */
const TOKENIZER = {
  added_tokens: ['<s>', '</s>'].map((content, at) => ({ id: 4 + at, content, special: true })),
  normalizer: null,
  pre_tokenizer: { type: 'WhitespaceSplit' },
  decoder: null,
  post_processor: {
    type: 'TemplateProcessing',
    single: [special('<s>'), sequence('A'), special('</s>')],
    pair: [special('<s>'), sequence('A'), special('</s>'), special('</s>')].concat(
      sequence('B'),
      special('</s>'),
    ),
  },
  model: { type: 'WordPiece', unk_token: '?', vocab: { '?': 0, one: 1, two: 2, ask: 3 } },
};

const node = (opType, input, output, attribute = []) => ({
  opType,
  input,
  output: [output],
  attribute,
});

/**
 * The files of a model in which the token with the id `n` has the embedding `[n, 1]`. A reranker's
 * score is the sum of all its inputs. `inputs` are those besides `input_ids`.
 */
export function onnxModel({
  reranks = false,
  inputs = ['attention_mask'],
  output = reranks ? 'logits' : 'last_hidden_state',
  type = 'modernbert',
  location = 'model.onnx_data',
} = {}) {
  const table = {
    name: 'table',
    dims: [1024n, 2n],
    dataType: DataType.FLOAT,
    dataLocation: 1,
    externalData: Object.entries({ location, offset: '4' }).map(([key, value]) => ({ key, value })),
  };
  const perToken = ['input_ids', ...inputs.filter((name) => !name.startsWith('past'))];
  const toFloat = [{ name: 'to', type: 2, i: BigInt(DataType.FLOAT) }];
  const scoring = [
    ...perToken.map((name) => node('Cast', [name], `${name}_float`, toFloat)),
    node(
      'Sum',
      perToken.map((name) => `${name}_float`),
      'sum',
    ),
    node('ReduceSum', ['sum'], output),
  ];
  const model = create(ModelProtoSchema, {
    irVersion: 7n,
    opsetImport: [{ domain: '', version: 14n }],
    graph: {
      name: 'tiny',
      node: reranks ? scoring : [node('Gather', ['table', 'input_ids'], output)],
      initializer: reranks ? [] : [table],
      input: ['input_ids', ...inputs].map((name) =>
        perToken.includes(name)
          ? valueInfo(name, DataType.INT64, ['batch', 'tokens'])
          : valueInfo(name, DataType.FLOAT, ['batch', 2, 'past', 8]),
      ),
      output: [valueInfo(output, DataType.FLOAT, reranks ? [1, 1] : ['batch', 'tokens', 2])],
    },
  });
  const classifier = { architectures: ['AnyForSequenceClassification'], id2label: { 0: 'score' } };
  return {
    'config.json': JSON.stringify({ model_type: type, ...(reranks && classifier) }),
    'tokenizer.json': JSON.stringify(TOKENIZER),
    'onnx/model.onnx': Buffer.from(toBinary(ModelProtoSchema, model)),
    'onnx/model.onnx_data': bytesOf([0, ...Array.from({ length: 1024 }, (_, n) => [n, 1]).flat()]),
  };
}

/** The files of a Sentence Transformers module that multiplies a vector by this 2 × 2 matrix. */
export function denseModule(matrix) {
  const header = JSON.stringify({
    'linear.weight': { dtype: 'F32', shape: [2, 2], data_offsets: [0, 16] },
  });
  return {
    'modules.json': JSON.stringify([
      { type: 'sentence_transformers.models.Dense', path: '2_Dense' },
    ]),
    '2_Dense/config.json': JSON.stringify({ activation_function: 'torch.nn.Identity' }),
    '2_Dense/model.safetensors': Buffer.concat([
      Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
      Buffer.from(header),
      bytesOf(matrix),
    ]),
  };
}
