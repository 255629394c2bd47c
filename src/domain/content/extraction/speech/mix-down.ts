function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

/**
 * Returns a function that averages the channels of one block after another. A channel that is wired
 * the wrong way round would cancel the first, so it is inverted.
 */
export function createMixer(): (channels: Float32Array[]) => Float32Array {
  const agreement: number[] = [];
  let energy = 0;
  return ([first = new Float32Array(), ...others]) => {
    if (others.length === 0) return first;
    const share = 1 / (others.length + 1);
    const mixed = first.map((sample) => sample * share);
    energy += dot(first, first);
    for (const [index, channel] of others.entries()) {
      agreement[index] = (agreement[index] ?? 0) + dot(first, channel);
      const weight = agreement[index] < -energy / 2 ? -share : share;
      for (let i = 0; i < mixed.length; i++) mixed[i]! += channel[i]! * weight;
    }
    return mixed;
  };
}
