import {
  type Box,
  boxOfPoints,
  centerOf,
  heightOf,
  type Matrix,
  middleOf,
  type Point,
  transform,
  widthOf,
} from '../geometry.js';
import type { Drawing } from './drawing.js';

export interface Paint {
  isStroked: boolean;
  /** As `#rrggbb`, if the path is filled. */
  fill?: string;
}

interface Subpath {
  points: Point[];
  /** Its straight pieces. */
  edges: Box[];
  isCurved: boolean;
}

/** The codes of PDF.js for the steps of a path. */
const [MOVE, LINE, CURVE] = [0, 1, 2];
/** A filled rectangle that is thinner is a line. */
const MAX_RULE_WIDTH = 3.2;
/** Only a map or a plot has more. */
const MAX_PATHS = 100_000;

function* subpathsOf(steps: Float32Array, matrix: Matrix): Generator<Subpath> {
  let path: Subpath = { points: [], edges: [], isCurved: false };
  for (let at = 0; at < steps.length;) {
    const step = steps[at++];
    if (step === CURVE) at += 4;
    const isClosing = step !== MOVE && step !== LINE && step !== CURVE;
    const point = isClosing ? path.points[0] : transform(matrix, steps[at++]!, steps[at++]!);
    if (step === MOVE) {
      if (path.points.length > 1) yield path;
      path = { points: [], edges: [], isCurved: false };
    }
    if (!point) continue;
    const last = path.points.at(-1);
    if (step === CURVE) path.isCurved = true;
    else if (last) path.edges.push(boxOfPoints([last, point]));
    path.points.push(point);
  }
  if (path.points.length > 1) yield path;
}

function isStraight(edge: Box): boolean {
  return Math.min(widthOf(edge), heightOf(edge)) < 0.6;
}

function toRule(box: Box): Box {
  return widthOf(box) >= heightOf(box)
    ? { ...box, top: middleOf(box), bottom: middleOf(box) }
    : { ...box, left: centerOf(box), right: centerOf(box) };
}

/** Adds a painted path to the drawing, as rules and shapes. */
export function addPath(drawing: Drawing, steps: Float32Array, matrix: Matrix, paint: Paint): void {
  const { rules, shapes } = drawing;
  if (rules.length + shapes.length > MAX_PATHS) return;
  const isShaded = paint.fill !== undefined && paint.fill !== '#ffffff';
  for (const { points, edges, isCurved } of subpathsOf(steps, matrix)) {
    const box = boxOfPoints(points);
    const [width, height] = [widthOf(box), heightOf(box)];
    const isRectangle = !isCurved && edges.every(isStraight);
    const isLong = Math.max(width, height) > 4 * Math.min(width, height);
    if (Math.min(width, height) <= MAX_RULE_WIDTH && (isRectangle || isLong)) {
      rules.push(toRule(box));
      continue;
    }
    if (paint.isStroked) for (const edge of edges.filter(isStraight)) rules.push(toRule(edge));
    shapes.push({ ...box, isRectangle, isShaded, isStroke: points.length < 4 });
  }
}
