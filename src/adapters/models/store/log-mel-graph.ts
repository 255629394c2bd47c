// Whisper's view of sound: the logarithm of its power in mel bands, a hundred times a second.
import type { OnnxGraph } from './onnx-graph.js';

const FRAME = 400;
const HOP = 160;
const BINS = FRAME / 2 + 1;
const TOP_HERTZ = 8000;
/** In powers of ten below the loudest value. */
const DYNAMIC_RANGE = 8;

/** Slaney's scale, which is linear up to 1 kHz and logarithmic from there. */
const LOG_STEP = Math.log(6.4) / 27;
const TOP_MEL = 15 + Math.log(TOP_HERTZ / 1000) / LOG_STEP;
const hertzOf = (mel: number): number =>
  mel < 15 ? (mel * 200) / 3 : 1000 * Math.exp((mel - 15) * LOG_STEP);

function matrix(
  rows: number,
  columns: number,
  valueAt: (row: number, column: number) => number,
): Float32Array {
  return Float32Array.from({ length: rows * columns }, (_, i) =>
    valueAt(Math.floor(i / columns), i % columns),
  );
}

/** Triangles of equal area. */
function melFilters(bands: number): Float32Array {
  const edge = (index: number): number => hertzOf((TOP_MEL * index) / (bands + 1));
  return matrix(bands, BINS, (band, bin) => {
    const [low, peak, high] = [edge(band), edge(band + 1), edge(band + 2)];
    const hertz = (bin * TOP_HERTZ) / (BINS - 1);
    const height = Math.min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
    return (Math.max(0, height) * 2) / (high - low);
  });
}

/** Takes [1, 1, samples] at 16 kHz, and gives [1, bands, frames]. */
export function logMelSpectrogram(graph: OnnxGraph, samples: string, bands: number): string {
  const scalar = (value: number): string => graph.constant(Float32Array.of(value));
  // A Fourier transform under a Hann window is a convolution, which the runtime does quickly.
  const squaredPart = (wave: (angle: number) => number): string => {
    const kernels = matrix(BINS, FRAME, (bin, at) => {
      const angle = (2 * Math.PI * at) / FRAME;
      return (0.5 - 0.5 * Math.cos(angle)) * wave(bin * angle);
    });
    const part = graph.apply('Conv', [samples, graph.constant(kernels, [BINS, 1, FRAME])], {
      strides: [BigInt(HOP)],
      pads: [BigInt(FRAME / 2), BigInt(FRAME / 2 - HOP)],
    });
    return graph.apply('Mul', [part, part]);
  };
  const power = graph.apply('Add', [squaredPart(Math.cos), squaredPart(Math.sin)]);
  const mel = graph.apply('MatMul', [graph.constant(melFilters(bands), [bands, BINS]), power]);
  const natural = graph.apply('Log', [graph.apply('Max', [mel, scalar(1e-10)])]);
  const decimal = graph.apply('Mul', [natural, scalar(Math.LOG10E)]);
  const floor = graph.apply('Sub', [graph.apply('ReduceMax', [decimal]), scalar(DYNAMIC_RANGE)]);
  const clamped = graph.apply('Max', [decimal, floor]);
  return graph.apply('Div', [graph.apply('Add', [clamped, scalar(4)]), scalar(4)]);
}
