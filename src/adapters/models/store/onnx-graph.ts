import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type ModelProto,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import { PREPARED_FILES } from '../prepared-model.js';

const PAGE_BYTES = 4096;
const IR_VERSION = 8n;

/** A bigint is an integer attribute and a number a float. */
type Attributes = Record<string, bigint | bigint[] | number>;

/** Builds an ONNX graph. Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly #constants: MessageInitShape<typeof TensorProtoSchema>[] = [];
  readonly #inputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  readonly #weights: Uint8Array[] = [];
  #weightBytes = 0;

  /** A `base` is included whole, except that its inputs and outputs become plain values. */
  constructor(
    private readonly base?: ModelProto,
    private readonly files: { graph: string; weights: string } = PREPARED_FILES,
  ) {}

  /** An input of one integer per token. */
  input(name: string): string {
    this.#inputs.push(valueInfo(name, DataType.INT32));
    return name;
  }

  floatInput(name: string): string {
    this.#inputs.push(valueInfo(name, DataType.FLOAT));
    return name;
  }

  constant(
    values: Float32Array | Int8Array | Int32Array | BigInt64Array,
    shape = [values.length],
  ): string {
    const name = `constant${this.#constants.length}`;
    const bytes = new Uint8Array(
      values.buffer as ArrayBuffer,
      values.byteOffset,
      values.byteLength,
    );
    const dims = shape.map(BigInt);
    this.#constants.push({ name, dims, dataType: dataTypeOf(values), ...this.#store(bytes) });
    return name;
  }

  /** Adds an operator, such as `Add` or `com.microsoft:Gelu`. */
  apply(operator: string, input: string[], attributes: Attributes = {}, output?: string): string {
    const [opType, domain] = operator.split(':').reverse();
    const name = `${opType}${this.#nodes.length}`;
    const attribute = Object.entries(attributes).map(([key, value]) => {
      if (Array.isArray(value)) return { name: key, type: AttributeType.INTS, ints: value };
      if (typeof value === 'bigint') return { name: key, type: AttributeType.INT, i: value };
      return { name: key, type: AttributeType.FLOAT, f: value };
    });
    this.#nodes.push({ name, opType, domain, input, output: [output ?? name], attribute });
    return output ?? name;
  }

  toFloat(value: string): string {
    return this.apply('Cast', [value], { to: BigInt(DataType.FLOAT) });
  }

  toInt64(value: string): string {
    return this.apply('Cast', [value], { to: BigInt(DataType.INT64) });
  }

  async save(folder: string, ...outputs: string[]): Promise<void> {
    const { base } = this;
    for (const { $typeName: _, ...tensor } of base?.graph?.initializer ?? []) {
      this.#constants.push({ ...tensor, ...this.#store(tensor.rawData) });
    }
    const model = create(ModelProtoSchema, {
      irVersion: base && base.irVersion > IR_VERSION ? base.irVersion : IR_VERSION,
      functions: base?.functions,
      opsetImport: base?.opsetImport ?? [
        { domain: '', version: 17n },
        { domain: 'com.microsoft', version: 1n },
      ],
      graph: {
        name: 'model',
        node: [...(base?.graph?.node ?? []), ...this.#nodes],
        initializer: this.#constants,
        input: this.#inputs,
        output: outputs.map((output) => valueInfo(output, DataType.FLOAT)),
      },
    });
    const graph = toBinary(ModelProtoSchema, model);
    await writeFile(join(folder, this.files.graph), graph);
    await writeFile(join(folder, this.files.weights), this.#weights);
  }

  /** A large tensor goes to the weights file. ONNX Runtime memory-maps that, so sessions share it. */
  #store(bytes: Uint8Array<ArrayBuffer>): Storage {
    if (bytes.length < PAGE_BYTES) return { rawData: bytes.length > 0 ? bytes : undefined };
    const place = {
      location: this.files.weights,
      offset: this.#weightBytes,
      length: bytes.length,
    };
    const padding = new Uint8Array(-bytes.length & (PAGE_BYTES - 1));
    this.#weights.push(bytes, padding);
    this.#weightBytes += bytes.length + padding.length;
    return {
      rawData: undefined,
      dataLocation: DataLocation.EXTERNAL,
      externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
    };
  }
}

interface Storage {
  rawData: Uint8Array<ArrayBuffer> | undefined;
  dataLocation?: DataLocation;
  externalData?: { key: string; value: string }[];
}

function dataTypeOf(values: ArrayBufferView): DataType {
  if (values instanceof Float32Array) return DataType.FLOAT;
  if (values instanceof BigInt64Array) return DataType.INT64;
  return values instanceof Int8Array ? DataType.INT8 : DataType.INT32;
}

function valueInfo(
  name: string,
  elemType: DataType,
): MessageInitShape<typeof ValueInfoProtoSchema> {
  return { name, type: { value: { case: 'tensorType', value: { elemType } } } };
}
