import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stowage } from '../support/stowage.js';

/** Readers, engines and the libraries of sources. */
const LOADED_ON_USE =
  `@alexanderolsen/libsamplerate-js @mozilla/readability @napi-rs/canvas chokidar
  htmlparser2 hyparquet isomorphic-git linkedom mediabunny onnxruntime-node openai pdfjs-dist
  postal-mime sitemap tesseract.js unpdf utif2`.split(/\s+/);

const PACKAGE = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/;

describe('an idle server', () => {
  it('has loaded no reader, engine or library of a source', async () => {
    const stowage = new Stowage();
    // On exit, V8 lists there each script that a process has run.
    const folder = join(stowage.data, 'coverage');
    await stowage.start({ NODE_V8_COVERAGE: folder });
    await stowage.stop();
    const loaded = new Set(
      readdirSync(folder)
        .filter((name) => name.startsWith(`coverage-${stowage.process.pid}-`))
        .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result)
        .map(({ url }) => PACKAGE.exec(url)?.[1]),
    );
    await stowage.dispose();
    assert.ok(loaded.has('koa'));
    assert.deepEqual(
      LOADED_ON_USE.filter((name) => loaded.has(name)),
      [],
    );
  });

  it('is installed with one ONNX Runtime', () => {
    const lock = readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8');
    const runtimes = Object.keys(JSON.parse(lock).packages).filter((path) =>
      /\/onnxruntime-(?!common)[^/]+$/.test(path),
    );
    assert.deepEqual(runtimes, ['node_modules/onnxruntime-node']);
  });
});
