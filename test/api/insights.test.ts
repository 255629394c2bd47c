import assert from 'node:assert/strict';
import { operatorViewOf } from '#dist/app/dependencies/operator-view.js';
import { readSettings } from '#dist/app/settings.js';
import { newPerson } from '../support/people.js';

describe("the dashboard's own reads", () => {
  let person, container, path;
  beforeEach(async () => {
    person = await newPerson();
    container = await person.container();
    path = `/containers/${container.id}`;
  });

  const total = (periods, key) => periods.reduce((sum, period) => sum + period[key], 0);

  it('counts finished changes, and a waiting one in each period that it outlasted', async () => {
    const entries = ['one', 'two', 'three'].map((content) => ({ content }));
    await container.data('POST', '/entries', { entries });
    await container.settled();
    const periods = await person.get(`${path}/throughput`);
    assert.equal(periods.length, 60);
    assert.deepEqual([total(periods, 'completed'), total(periods, 'failed')], [3, 0]);

    const slow = { created_at: Date.now() - 70 * 60_000, finished_at: Date.now() - 10 * 60_000 };
    await person.server.withStore((store) =>
      store.transaction(({ db }) =>
        db.updateTable('jobs').set(slow).where('container_id', '=', container.id).execute(),
      ),
    );
    const later = await person.get(`${path}/throughput`);
    const ended = later.findIndex(({ completed }) => completed === 3);
    assert.equal(Date.parse(later[ended].startsAt), slow.finished_at - (slow.finished_at % 60_000));
    assert.deepEqual(
      later.map(({ backlog }) => backlog),
      later.map((_, at) => (at < ended ? 3 : 0)),
    );
  });

  it('pages through contradictions and superseded facts, and no other edge', async () => {
    const ids = [];
    for (const content of ['first', 'second', 'third']) ids.push(await container.write(content));
    const edges = [
      [2, 'supersedes', 1],
      [2, 'corroborates', 0],
      [2, 'contradicts', 0],
      [1, 'contradicts', 0],
    ].map(([from, type, to]) => ({
      container_id: container.id,
      from_id: ids[from],
      type,
      to_id: ids[to],
      from_created_at: 0,
      from_revision: 0,
      scope: '',
      properties: '{}',
    }));
    await person.server.withStore((store) =>
      store.transaction(({ db }) => db.insertInto('edges').values(edges).execute()),
    );
    const seen = [];
    for (let query = ''; query !== null;) {
      const { conflicts, nextCursor } = await person.get(`${path}/conflicts?limit=1${query}`);
      seen.push(
        ...conflicts.map(
          ({ later, type, earlier }) => `${later.content} ${type} ${earlier.content}`,
        ),
      );
      query = nextCursor && `&cursor=${nextCursor}`;
    }
    assert.deepEqual(seen, [
      'third supersedes second',
      'third contradicts first',
      'second contradicts first',
    ]);
  });

  it("sums an object's fields over its sources", async () => {
    await container.write({ fare: 18, vessel: 'Tern' }, { object: 'sailings', source: 'a' });
    await container.write({ fare: 9.5 }, { object: 'sailings', source: 'b' });
    const fields = [
      { name: 'fare', type: 'number', present: 2 },
      { name: 'vessel', type: 'text', present: 1 },
    ];
    assert.deepEqual(await person.get(`${path}/objects`), [
      { name: 'sailings', records: 2, sources: ['a', 'b'], fields },
    ]);
  });

  it("keeps every secret out of the operator's view", () => {
    const { settings } = operatorViewOf(
      readSettings({
        DATABASE_URL: 'postgres://ada:hush@db.example:5432/stowage?password=hush',
        STOWAGE_SMTP_URL: 'smtps://ada:hush@mail.example',
        STOWAGE_LLM_URL: 'https://llm.example/hush/v1',
        STOWAGE_LLM_API_KEY: 'hush',
        STOWAGE_METRICS_TOKEN: 'hush',
      }),
    );
    assert.equal(settings.DATABASE_URL, 'postgres://db.example:5432');
    assert.doesNotMatch(JSON.stringify(settings), /hush/);
  });
});
