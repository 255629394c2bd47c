import assert from 'node:assert/strict';
import { box, line, picture, read, rect, rows, text } from './pdf-canvas.js';

const textOf = async (page: string[], options?) => (await read([page], options)).text;
const lines = (...all: string[]) =>
  rows(
    [50],
    80,
    all.map((one) => [one]),
    { step: 12 },
  );
/** Each character of these fonts is 6 and 5 points wide. */
const [MONO, MAPPED] = [{ font: 'Mono' }, { font: 'Mapped' }];
const backwards = (word: string) => [...word].reverse().join('');

describe('the text of a PDF', () => {
  it('marks raised and lowered text', async () => {
    const page = [
      text(50, 80, '10', MONO),
      text(62, 76, '6', { size: 7 }),
      text(72, 80, 'CO', MONO),
      text(84, 82, '2', { size: 7 }),
    ];
    assert.equal(await textOf(page), '10^6 CO₂');
  });

  it('marks text that a line or an annotation strikes out, but not underlined text', async () => {
    const page = [
      text(50, 80, 'Fee 30 35 net old', MONO),
      line(74, 77, 86, 77),
      line(92, 81, 104, 81),
    ];
    const annotations = [
      `/Subtype/StrikeOut${rect(134, 70, 18, 12)}/QuadPoints[134 772 152 772 134 760 152 760]`,
    ];
    assert.equal(await textOf(page, { annotations }), 'Fee ~~30~~ 35 net ~~old~~');
  });

  it('reads right-to-left text in its order, with its numbers, brackets and ligatures', async () => {
    const hebrew = `.(${backwards('בערב')}) 9:45 ${backwards('שלום')}`;
    const page = [text(50, 80, hebrew, MAPPED), text(50, 92, backwards('مرحبا ﻻ'), MAPPED)];
    page.push(text(50, 104, `They say ${backwards('בוקר טוב')} to all of us`, MAPPED));
    assert.equal(await textOf(page), 'שלום 9:45 (בערב).\nمرحبا لا\nThey say בוקר טוב to all of us');
  });

  it('keeps the hyphens of compounds, codes and ranges at the end of a line', async () => {
    const page = lines(
      'Ask the govern-',
      'ment for a long-',
      'term lease of plot B-',
      '17 for 20-',
      '30 years.',
    );
    assert.equal(
      await textOf(page),
      'Ask the government for a long-term lease of plot B-17 for 20-30 years.',
    );
  });

  it('reads text once that is drawn twice to look bold', async () => {
    assert.equal(
      await textOf([text(50, 80, 'Take care'), text(50.3, 80, 'Take care')]),
      'Take care',
    );
  });

  it('keeps the indentation of code', async () => {
    const page = [
      ...lines('This is how the kiln is told to stop:'),
      text(50, 110, 'if hot:', MONO),
      text(74, 122, 'stop()', MONO),
    ];
    assert.match(await textOf(page), /\n```\nif hot:\n {4}stop\(\)\n```$/);
  });

  it('reads boxes that are glyphs or are drawn', async () => {
    const page = [
      text(50, 80, '☐ Tea ☒ Milk', MAPPED),
      box(50, 84, 9, 9),
      text(62, 92, 'Yes'),
      box(85, 84, 9, 9),
      text(97, 92, 'No'),
      line(85, 84, 94, 93),
      line(85, 93, 94, 84),
    ];
    assert.equal(await textOf(page), '[ ] Tea [x] Milk\n[ ] Yes [x] No');
  });

  it('puts the values of a form beside their labels', async () => {
    const button = (x: number, state: string) =>
      `/Subtype/Widget/FT/Btn/T(b${x})/V/${state}/AS/${state}/AP<</N<</Yes null/Off null>>>>${rect(x, 84, 9, 9)}`;
    const annotations = [
      `/Subtype/Widget/FT/Tx/T(f1)/V(Leeds)${rect(82, 70, 90, 13)}`,
      button(50, 'Off'),
      button(85, 'Yes'),
    ];
    const page = [text(50, 80, 'Town:'), text(62, 92, 'Yes'), text(97, 92, 'No')];
    assert.equal(await textOf(page, { annotations }), 'Town: Leeds\n[ ] Yes [x] No');
  });

  it('names glyphs without a meaning, hidden layers, pictures and stamped scans', async () => {
    const result = await read([
      [text(50, 80, 'Pay \ue123 now', MAPPED), picture(50, 100, 100, 100)],
      [text(50, 80, 'Shown'), '/OC /Off BDC', text(50, 92, 'Draft'), 'EMC'],
      [picture(0, 0, 595, 842), text(50, 830, 'Received on 4 June')],
    ]);
    assert.equal(result.text, 'Pay \ufffd now\nShown\nReceived on 4 June');
    assert.match(
      result.warnings.join('\n'),
      /^Not read: 1 picture\.\nHardly any text on page 3:.*\nSome glyphs on page 1 .*\n.*hidden layers on page 2\.\nOCR is switched off\.$/,
    );
  });

  it('names a page with a stamp, of which only the comment is read', async () => {
    const annotations = [`/Subtype/Stamp/Contents(Paid)${rect(50, 100, 80, 30)}`];
    const result = await read([lines('Bill')], { annotations });
    assert.equal(result.text, 'Bill\n\nComment: Paid');
    assert.match(result.warnings.join(), /stamps .* page 1\./);
  });

  it('reads an attached file', async () => {
    assert.match(
      await textOf(lines('Cover'), { attachment: 'The key is under the mat.' }),
      /under the mat/,
    );
  });
});
