import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { extract, readHere } from './support.js';

const write = (options) => Buffer.from(parquetWriteBuffer(options));

/** A file of one column, which `elements` describe from the top down. */
function columnOf(data: unknown[], ...elements: object[]) {
  const named = elements.map((element) => ({ name: 'v', repetition_type: 'OPTIONAL', ...element }));
  const schema = [{ name: 'root', num_children: 1 }, ...named];
  return write({ columnData: [{ name: 'v', data }], schema });
}

async function valuesIn(file: Buffer) {
  const { rows, warnings } = await readHere('a.parquet', file);
  return { values: rows.map(({ v }) => v), warning: warnings.join() };
}

const decimal = (precision: number, scale: number) => ({
  type: 'FIXED_LEN_BYTE_ARRAY',
  type_length: 16,
  converted_type: 'DECIMAL',
  precision,
  scale,
});
const timestamp = (unit: string, isAdjustedToUTC: boolean) => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', unit, isAdjustedToUTC },
});

describe('reading Parquet', () => {
  it('makes a record of each row, whatever the file is called', async () => {
    const columnData = [
      { name: 'shop', data: ['007', null, '1,5'] },
      { name: 'Shop', data: [true, false, null] },
      { name: '2026', data: [1.5, NaN, -Infinity] },
    ];
    const file = write({
      columnData,
      rowGroupSize: 2,
      codec: 'GZIP',
      compressors: { GZIP: gzipSync },
    });
    assert.deepEqual(
      (await extract('part-0', file)).items.map(({ json }) => json),
      [
        '{"shop":"007","Shop_2":true,"2026":1.5}',
        '{"Shop_2":false}',
        '{"shop":"1,5","2026":"-Infinity"}',
      ],
    );
  });

  for (const [what, data, element, values] of [
    ['decimals', [1999n, -5n], decimal(38, 2), [19.99, -0.05]],
    ['short floats', [0.1, 16_777_216], { type: 'FLOAT' }, [0.1, 16_777_216]],
    [
      'dates',
      [20_546, -1],
      { type: 'INT32', converted_type: 'DATE' },
      ['2026-04-03', '1969-12-31'],
    ],
    [
      'instants',
      [1_775_174_400_000_000_001n],
      timestamp('NANOS', true),
      ['2026-04-03T00:00:00.000000001Z'],
    ],
    [
      'local times',
      [-500_000n, 0n],
      timestamp('MICROS', false),
      ['1969-12-31T23:59:59.5', '1970-01-01T00:00:00'],
    ],
    ['times of day', [45_296_000], { type: 'INT32', converted_type: 'TIME_MILLIS' }, ['12:34:56']],
    ['ids in bytes', [Uint8Array.of(0, 255)], { type: 'BYTE_ARRAY' }, ['00ff']],
  ] as [string, unknown[], object, unknown[]][]) {
    it(`keeps ${what}`, async () => {
      assert.deepEqual(await valuesIn(columnOf(data, element)), { values, warning: '' });
    });
  }

  it('keeps the types of nested values', async () => {
    const file = columnOf(
      [[{ cost: 250n, at: 0n }, null], []],
      { converted_type: 'LIST', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', num_children: 2 },
      { name: 'cost', ...decimal(9, 2) },
      { name: 'at', ...timestamp('MILLIS', true) },
    );
    assert.deepEqual((await valuesIn(file)).values, [
      [{ cost: 2.5, at: '1970-01-01T00:00:00Z' }, null],
      [],
    ]);
  });

  it('loses no digit of any integer or decimal', async () => {
    const numbers = fc.array(
      fc.oneof(fc.bigInt(-999n, 999n), fc.bigInt(-(10n ** 30n), 10n ** 30n)),
      { minLength: 1, maxLength: 3 },
    );
    const property = fc.asyncProperty(numbers, fc.nat(4), async (data, scale) => {
      const { values, warning } = await valuesIn(columnOf(data, decimal(38, scale)));
      const unscaled = values.map((value) => {
        const [whole, fraction = ''] = String(value).split('.');
        return BigInt(whole + fraction.padEnd(scale, '0'));
      });
      assert.deepEqual(unscaled, data);
      assert.ok(values.every((value) => typeof value === (warning ? 'string' : 'number')));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
    const { values, warning } = await valuesIn(columnOf([1n, 2n ** 53n + 1n], { type: 'INT64' }));
    assert.deepEqual(values, ['1', '9007199254740993']);
    assert.match(warning, /"v" stays text: as a number, 9007199254740993 would lose digits/);
  });

  it('names binary data that it leaves out', async () => {
    const { values, warning } = await valuesIn(
      columnOf([new Uint8Array(99)], { type: 'BYTE_ARRAY' }),
    );
    assert.deepEqual(
      [values, warning],
      [[undefined], 'Column "v" holds binary data, which was not read.'],
    );
  });

  it('reads a row group that is larger than a page', async () => {
    const data = Int32Array.from({ length: 1100 }, (_, at) => at);
    const columnData = Array.from({ length: 500 }, (_, at) => ({ name: `c${at}`, data }));
    const { rows } = await readHere('a.parquet', write({ columnData, rowGroupSize: 2000 }));
    assert.deepEqual(
      rows.map(({ c499 }) => c499),
      [...data],
    );
  });

  it('refuses a file that is cut short, encrypted, or past a limit', async () => {
    const file = columnOf([1], { type: 'INT32' });
    await assert.rejects(readHere('a.parquet', file.subarray(0, -9)), /its end is missing/);
    const encrypted = Buffer.concat([file.subarray(0, -1), Buffer.from('E')]);
    await assert.rejects(readHere('a.parquet', encrypted), /password-protected/);
    const repeated = columnOf(Array(6000).fill('x'.repeat(100_000)), {
      type: 'BYTE_ARRAY',
      converted_type: 'UTF8',
    });
    await assert.rejects(readHere('a.parquet', repeated), /unpacks to more than 500 MB/);
  });
});
