// A chart keeps a copy of the values that it shows. They are read as a table.
import { SSF } from '@e965/xlsx';
import { checkTableSize } from '../limits.js';
import { childAt, childElements, type Element, findAll, textOf } from '../markup.js';
import { type Block, paragraph } from '../model/document.js';

/** Values by the index of their point. */
type Points = Map<number, string>;

interface Series {
  name: string;
  labels: Points;
  values: Points;
}

function shown(value: string, format = 'General'): string {
  const number = Number(value);
  if (value.trim() === '' || !Number.isFinite(number)) return value;
  if (SSF.is_date(format)) {
    const time = /h/i.test(format.replace(/\[.*?\]/g, '')) ? 'hh:mm' : '';
    return SSF.format(time && number < 1 ? time : `yyyy-mm-dd ${time}`.trim(), number);
  }
  // Stored values have the noise of binary fractions, such as 4.4000000000000004.
  const rounded = (exact: number): number => Number(exact.toPrecision(15));
  if (/(?<!["\\])%/.test(format)) return `${rounded(number * 100)}%`;
  const currency = /\p{Sc}/u.exec(format.replaceAll('[$', '['))?.[0] ?? '';
  return currency + String(rounded(number));
}

/** With several levels of labels, an outer one holds until the next. */
function pointsOf(source: Element | undefined): Points {
  if (!source) return new Map();
  const isNumeric = source.name === 'cx:numDim' || findAll(source, 'c:numCache', 'c:numLit')[0];
  const levels = findAll(source, 'c:lvl', 'cx:lvl');
  const [inner, ...outer] = (levels.length > 0 ? levels : [source]).map((level): Points => {
    const format = level.attributes.formatCode ?? textOf(findAll(level, 'c:formatCode')[0]);
    return new Map(
      findAll(level, 'c:pt', 'cx:pt').map((point) => {
        const text = textOf(point).trim();
        return [Number(point.attributes.idx), isNumeric ? shown(text, format) : text];
      }),
    );
  });
  for (const level of outer) {
    let label = '';
    for (const [index, text] of inner!)
      inner!.set(index, `${(label = level.get(index) ?? label)} ${text}`);
  }
  return inner!;
}

function captionOf(holder: Element | undefined): string {
  if (!holder) return '';
  const paragraphs = findAll(holder, 'a:p', 'c:v', 'cx:v').map((part) =>
    part.name === 'a:p' ? findAll(part, 'a:t').map(textOf).join('') : textOf(part),
  );
  return [...new Set(paragraphs)].join(' ').trim();
}

function seriesOf(root: Element): Series[] {
  const data = new Map(findAll(root, 'cx:data').map((set) => [set.attributes.id, set]));
  return findAll(root, 'c:ser', 'cx:series').flatMap((series, index) => {
    const source = data.get(childAt(series, 'cx:dataId')?.attributes.val) ?? series;
    const first = (...names: string[]): Element | undefined =>
      childElements(source).find((child) => names.includes(child.name));
    const title = childAt(series, 'c:tx') ?? childAt(series, 'cx:tx');
    const name = captionOf(title) || `Series ${index + 1}`;
    const labels = pointsOf(first('c:cat', 'c:xVal', 'cx:strDim'));
    return [
      { name, labels, values: pointsOf(first('c:val', 'c:yVal', 'cx:numDim')) },
      { name: `${name} (size)`, labels, values: pointsOf(first('c:bubbleSize')) },
    ].filter(({ values }) => values.size > 0);
  });
}

function tableOf(series: Series[]): Block {
  const { labels } = series[0]!;
  const indexes = new Set(
    [labels, ...series.map(({ values }) => values)].flatMap((points) => [...points.keys()]),
  );
  checkTableSize(indexes.size * series.length);
  const rows = [...indexes]
    .sort((a, b) => a - b)
    .map((index) => [
      labels.get(index) ?? (labels.size > 0 ? '' : String(index + 1)),
      ...series.map(({ values }) => values.get(index) ?? ''),
    ]);
  return { kind: 'table', headerRows: 1, rows: [['', ...series.map(({ name }) => name)], ...rows] };
}

/** A DrawingML chart's title, axis titles and values. Empty if it has no stored values. */
export function chartBlocks(root: Element): Block[] {
  // Series share a table only if they have the same labels, which those of a scatter chart may not.
  const groups = new Map<string, Series[]>();
  for (const series of seriesOf(root)) {
    const key = JSON.stringify([...series.labels]);
    if (!groups.get(key)?.push(series)) groups.set(key, [series]);
  }
  if (groups.size === 0) return [];
  const own = childAt(root, 'c:chart', 'c:title') ?? childAt(root, 'cx:chart', 'cx:title');
  const axes = findAll(root, 'c:title', 'cx:title')
    .filter((title) => title !== own)
    .map(captionOf)
    .filter(Boolean);
  const caption = [captionOf(own), axes.length > 0 ? `(axes: ${axes.join('; ')})` : '']
    .join(' ')
    .trim();
  return [
    paragraph(caption ? `Chart: ${caption}` : 'Chart:'),
    ...[...groups.values()].map(tableOf),
  ];
}
