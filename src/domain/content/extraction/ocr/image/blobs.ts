import type { Box } from '../../pdf/geometry.js';
import type { Raster } from './raster.js';

/** Ink that hangs together: a letter, a dot, a rule. */
export interface Blob extends Box {
  pixels: number;
  /** The unbroken stretches of ink in all its rows. */
  runs: number;
}

interface Node extends Blob {
  parent?: Node;
}

interface Run {
  left: number;
  right: number;
  node: Node;
}

/** After `flatten`, a darker pixel is ink. */
export const INK = 165;

function rootOf(node: Node): Node {
  let root = node;
  while (root.parent) root = root.parent;
  if (root !== node) node.parent = root;
  return root;
}

function absorb(blob: Blob, other: Blob): void {
  blob.left = Math.min(blob.left, other.left);
  blob.right = Math.max(blob.right, other.right);
  blob.top = Math.min(blob.top, other.top);
  blob.bottom = Math.max(blob.bottom, other.bottom);
  blob.pixels += other.pixels;
  blob.runs += other.runs;
}

/** The connected components of runs of ink that are at least `minRun` pixels long. */
export function findBlobs({ width, height, data }: Raster, minRun = 1, ink = INK): Blob[] {
  const nodes: Node[] = [];
  let above: Run[] = [];
  for (let y = 0; y < height; y++) {
    const runs: Run[] = [];
    for (let x = 0, first = 0; x < width; x++) {
      const left = x;
      while (x < width && data[y * width + x]! < ink) x++;
      if (x - left < minRun) continue;
      const own: Node = {
        left,
        right: x,
        top: y,
        bottom: y + 1,
        pixels: x - left,
        runs: 1,
        parent: undefined,
      };
      let node = own;
      while (first < above.length && above[first]!.right < left) first++;
      for (let at = first; at < above.length && above[at]!.left <= x; at++) {
        const root = rootOf(above[at]!.node);
        if (root === node) continue;
        absorb(root, node);
        node = node.parent = root;
      }
      if (node === own) nodes.push(own);
      runs.push({ left, right: x, node });
    }
    above = runs;
  }
  return nodes.filter((node) => !node.parent);
}
