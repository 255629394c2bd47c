import assert from 'node:assert/strict';
import { Container } from '../support/container.js';
import { exportOf, filled, importArchive, modelOf } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { sharedStowage } from '../support/stowage.js';
import {
  ENGLISH_NOTES,
  FOREIGN_NOTES,
  MULTILINGUAL_MODEL,
  writeAll,
} from '../support/languages.js';

describe("a container's language", function () {
  // The first run on a machine downloads the multilingual models.
  this.timeout(600_000);
  let server, person;
  const details = ({ id }) => person.get(`/containers/${id}`);
  const usesMultilingual = async ({ id }) => MULTILINGUAL_MODEL.test(await modelOf(server, id));
  const moves = async (container) => (await container.get('/workflows?type=reindex')).workflows;

  before(async () => {
    server = await sharedStowage();
    person = await newPerson(server);
  });

  describe('under auto, with notes in several languages', () => {
    let container;
    before(async () => {
      container = await person.container();
      await writeAll(container, [...ENGLISH_NOTES, ...FOREIGN_NOTES]);
    });

    it('has moved, once, by the time that nothing is pending', async () => {
      assert.ok(await usesMultilingual(container));
      const { language, isMultilingual } = await details(container);
      assert.deepEqual([language, isMultilingual], ['auto', true]);
      assert.deepEqual(
        (await moves(container)).map(({ status }) => status),
        ['completed'],
      );
    });

    it('answers across languages, and scores a question without an answer low', async () => {
      for (const [query, answer] of [
        ['Who fixed the heating?', FOREIGN_NOTES[0]],
        ['When does the library close on Saturdays?', FOREIGN_NOTES[1]],
        ['Where are the supplier contracts kept?', FOREIGN_NOTES[2]],
        ['In which city is the budget meeting?', FOREIGN_NOTES[3]],
        ['¿Dónde duerme el gato?', ENGLISH_NOTES[0]],
        ['When must we pay for the motor repair?', ENGLISH_NOTES[1]],
      ]) {
        const [first] = await container.search(query);
        assert.equal(first.content, answer, query);
        assert.ok(first.score > 0.5, `${query} ${first.score}`);
      }
      for (const query of ['quantum chromodynamics of gluons', '恐龙为什么灭绝']) {
        const [first] = await container.search(query);
        assert.ok(first.score < 0.15, `${query} ${first.score}`);
      }
    });

    it('gives a copy the same models without another move', async () => {
      const copy = await filled(
        person,
        await person.data('POST', `/containers/${container.id}/copy`),
      );
      assert.ok((await details(copy)).isMultilingual && (await usesMultilingual(copy)));
      assert.deepEqual(await moves(copy), []);
    });

    it('names only related notes as similar or later', async () => {
      const write = (content) => container.tool('write', { content, similar: true });
      assert.deepEqual((await write('Tomatoes ripen best beside a warm wall.')).similar, []);
      const update = 'La biblioteca ahora cierra a las cinco los sábados.';
      const { similar } = await write(update);
      assert.deepEqual(
        similar.map(({ content }) => content),
        [FOREIGN_NOTES[1]],
      );
      await container.settled();
      const laterFor = async (query) =>
        (await container.search(query, { limit: 1 }))[0]._meta.wire.later?.map((it) => it.content);
      assert.equal(await laterFor('Where are the supplier contracts kept?'), undefined);
      assert.equal((await laterFor(FOREIGN_NOTES[1]))[0], update);
    });
  });

  it('stays English with a few foreign notes, which do not outrank the English answer', async () => {
    const container = await person.container();
    const rooms = Array.from(
      { length: 60 },
      (_, n) => `Room ${n} of the east wing was painted and inspected in the spring.`,
    );
    await writeAll(container, [...ENGLISH_NOTES, ...rooms, ...FOREIGN_NOTES]);
    assert.deepEqual(await moves(container), []);
    for (const [query, note] of [
      ['where does the pet nap', 0],
      ['motor bill deadline', 1],
      ['how often are the vests checked', 2],
    ] as const) {
      assert.equal((await container.search(query))[0].content, ENGLISH_NOTES[note], query);
    }
  });

  it('stays English with records of foreign names', async () => {
    const container = await person.container();
    const names = ['María de la Cruz Pérez', 'Jürgen von Höfler', '王伟', 'Иван Петрович Сидоров'];
    await writeAll(
      container,
      names.flatMap((name, n) => [{ name, city: 'São Paulo', n }, `${name} | Köln | ${n}`]),
    );
    assert.deepEqual(await moves(container), []);
  });

  it('follows the setting, which an export keeps', async () => {
    const container = await person.container({ language: 'english' });
    await writeAll(container, FOREIGN_NOTES);
    assert.ok(!(await usesMultilingual(container)));
    for (const [query, note] of [
      ['Wer hat die Heizung repariert?', 0],
      ['где договор с поставщиком', 2],
      ['预算会议在哪里开', 3],
    ] as const) {
      const [first] = await container.search(query);
      assert.deepEqual([first.content, first.score > 0.5], [FOREIGN_NOTES[note], true], query);
    }
    const imported = await importArchive(person, await exportOf(person, container));
    assert.equal((await details(await filled(person, imported.body.data))).language, 'english');

    for (const [language, expected] of [
      ['auto', true],
      ['english', false],
    ]) {
      await person.data('PATCH', `/containers/${container.id}`, { language });
      await container.settled();
      assert.equal(await usesMultilingual(container), expected, language);
    }
    const refused = await person.request('PATCH', `/containers/${container.id}`, {
      language: 'de',
    });
    assert.match(refused.body.error.message, /language.*"auto", "english" or "multilingual"/);
  });

  it('is chosen on the command line, and auto judges the content afresh', async () => {
    const made = await server.json('container', 'create', 'Tongues', '--language', 'multilingual');
    const container = new Container(server, made.containerId, made.apiKey);
    await writeAll(container, ENGLISH_NOTES);
    assert.ok(await usesMultilingual(container));
    await server.json('container', 'set', '-c', container.id, '--language', 'auto');
    await container.settled();
    assert.ok(!(await usesMultilingual(container)));
  });
});
