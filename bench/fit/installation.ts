// An installation that holds the sets, kept in a folder so that each set is embedded only once.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDependencies } from '#dist/app/dependencies/dependencies.js';
import { createLog } from '#dist/app/dependencies/log.js';
import { readSettings } from '#dist/app/settings.js';
import { getContainer } from '#dist/domain/core/containers/containers.js';
import { Stowage } from '../../test/support/stowage.js';
import { loadCollection, type Collection } from '../quality/beir.js';

function readJson(path: string) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

/** Writes the collections that the folder lacks. Resolves to the container id of each, by name. */
async function loadMissing(stowage: Stowage, path: string, collections: Collection[]) {
  const ids = readJson(path);
  const missing = collections.filter(({ name }) => !ids[name]);
  if (missing.length > 0) await stowage.start();
  for (const collection of missing) {
    const { name, documents } = collection;
    console.error(`${name}: ${documents.length} documents`);
    const container = await stowage.container({ name, analysis: { cadence: 'manual' } });
    await loadCollection(container, collection);
    ids[name] = container.id;
    writeFileSync(path, JSON.stringify(ids));
  }
  return ids;
}

/** The models, with the reranker's scores kept in a file. */
function withCachedScores(models, path: string, onStop) {
  const scores = readJson(path);
  onStop(() => writeFileSync(path, JSON.stringify(scores)));
  function reranker(isMultilingual: boolean) {
    const { languages, rerank: score } = models.reranker(isMultilingual);
    async function rerank(query: string, passages: string[], containerId) {
      const prefix = languages === 'multilingual' ? `${languages}\0` : '';
      const keyOf = (passage: string) => hash('sha1', `${prefix}${query}\0${passage}`, 'base64url');
      const missing = passages.filter((passage) => !(keyOf(passage) in scores));
      const logits = missing.length > 0 ? await score(query, missing, containerId) : [];
      missing.forEach((passage, at) => (scores[keyOf(passage)] = logits[at]));
      return passages.map((passage) => scores[keyOf(passage)]);
    }
    return { languages, rerank };
  }
  return { ...models, reranker };
}

/** Opens the installation in this process, as a server does. A folder serves one choice of models. */
export async function openInstallation(folder: string, collections: Collection[], env, onStop) {
  mkdirSync(folder, { recursive: true });
  const stowage = new Stowage({ ...env, STOWAGE_DATA: join(folder, 'data') }, {});
  const ids = await loadMissing(stowage, join(folder, 'containers.json'), collections).finally(() =>
    stowage.dispose(),
  );
  const settings = readSettings(stowage.env);
  const log = createLog(settings);
  const opened = await openDependencies(settings, { log, scratchFolder: folder }, onStop);
  const { db } = opened.store;
  const models = withCachedScores(opened.models, join(folder, 'scores.json'), onStop);
  return {
    dependencies: { ...opened, db, models },
    containerOf: ({ name }: Collection) => getContainer(db, ids[name]),
  };
}
