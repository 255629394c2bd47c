import assert from 'node:assert/strict';
import fc from 'fast-check';
import { confirmForeign, mayBeForeign, proseOf } from '#dist/domain/content/search/text/prose.js';

async function isForeign(text) {
  const prose = proseOf(text);
  return mayBeForeign(prose) && (await confirmForeign([prose])).length > 0;
}

describe('the language of a text', () => {
  it('is not English for sentences in other languages', async () => {
    for (const text of [
      'Der Termin beim Zahnarzt wurde auf Dienstag verschoben.',
      'La reunión con el cliente es mañana a las diez.',
      'Le contrat de location a été résilié en automne.',
      'La riunione con il cliente è stata spostata a martedì.',
      'A reunião com o cliente foi adiada para terça-feira.',
      'De vergadering met de klant is naar dinsdag verplaatst.',
      'Spotkanie z klientem zostało przeniesione na wtorek.',
      'Müşteri ile toplantı salı gününe ertelendi.',
      'Rapat dengan klien dipindahkan ke hari Selasa.',
      'Cuộc họp với khách hàng được dời sang thứ Ba.',
      'Встреча с клиентом перенесена на вторник.',
      'Η συνάντηση με τον πελάτη μεταφέρθηκε την Τρίτη.',
      'تم تأجيل الاجتماع مع العميل إلى يوم الثلاثاء',
      'ग्राहक के साथ बैठक मंगलवार तक टल गई है।',
      '与客户的会议改到了星期二。',
      '会議は火曜日に延期されました。',
      '고객과의 회의가 화요일로 연기되었습니다.',
      'การประชุมกับลูกค้าถูกเลื่อนไปวันอังคาร',
      'note: Die Lieferung kam zu spät und war nicht vollständig\nrating: 2',
    ]) {
      assert.ok(await isForeign(text), text);
    }
  });

  it('is not taken for foreign from names, numbers, code, greetings or terse English', async () => {
    for (const text of [
      'Danke schön!',
      'user prefers dark mode, vim keybindings',
      'deploy failed staging postgres migration timeout',
      'Lunch with Giovanni at Trattoria della Nonna on Via Roma',
      'The café serves crème brûlée à la carte',
      'patient presents acute myocardial infarction per os bid',
      'María de la Cruz Pérez, Ludwig van der Berg, João dos Santos Filho',
      '| Søren Åberg | Malmö | 1.204,50 |\n| Zoë Müller | Köln | 88,10 |',
      '王伟, 李娜, 张敏, 刘洋\nИван Петрович Сидоров, Москва',
      'for (const el of els) { if (el.de && la_x) return os.path.join(a, b); }',
      'def f(x):\n    del x\n    y = os.sep if en else de\n    return y',
      '```sh\necho el que de la con una para\n```',
      'https://example.org/de/la/que-es-el-para?una=con',
      'id: 7f3a\nname: José Álvarez\ncity: São Paulo',
      'α = 0.05, β = 0.2, Δt = 3 μs',
    ]) {
      assert.ok(!(await isForeign(text)), text);
    }
  });

  it('is read from a bounded part of any text', () => {
    const text = fc.string({ unit: 'binary', size: 'large' });
    const property = fc.property(text, (any) => {
      const prose = proseOf(`${any} one two three four `.repeat(50));
      assert.ok(prose.length <= 400);
      assert.equal(typeof mayBeForeign(prose), 'boolean');
    });
    fc.assert(property, { seed: 1 });
  });
});
