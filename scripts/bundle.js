// Node spends most of a command's time, and half of a server's start, on finding and reading
// modules. So the entry points that start often are joined with their imports into a few files.
import { writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { build } from 'rolldown';

const FOLDER = resolve('dist/bundle');

/** By the name of their bundle. */
const ENTRIES = {
  cli: 'dist/cli/main.js',
  'sqlite-writer': 'dist/adapters/database/sqlite-writer-thread.js',
  sql: 'dist/domain/content/sql/process/main.js',
};

/** Packages of many modules, which hold no native code and read no file of their own. */
const BUNDLED_PACKAGES =
  /^(@exodus\/bytes|@modelcontextprotocol\/sdk|@petamoriken\/float16|commander|file-type|jose|kysely|undici|uuid|zod)(\/|$)/;

/** @type {(path: string) => boolean} */
const isLibrary = (path) => path.includes(`${sep}node_modules${sep}`);

/** @type {(from: string, to: string) => string} */
const specifier = (from, to) => JSON.stringify(relative(from, to).replaceAll(sep, '/'));

/** @type {(id: string, importer: string | undefined) => boolean} */
function isExternal(id, importer) {
  if (isBuiltin(id)) return true;
  if (id.startsWith('.') || isAbsolute(id) || isLibrary(importer ?? '')) return false;
  return !BUNDLED_PACKAGES.test(id);
}

/**
 * A module finds its files, threads and processes from where the compiler put it.
 * @type {import('rolldown').Plugin}
 */
const keepModuleUrls = {
  name: 'keep-module-urls',
  transform: {
    filter: { code: 'import.meta.url' },
    handler: (code, id) =>
      code.replaceAll('import.meta.url', `new URL(${specifier(FOLDER, id)}, import.meta.url).href`),
  },
};

/** Replaces each entry point with an import of its bundle. All other modules stay as they are. */
export async function bundleEntryPoints() {
  for (const [name, entry] of Object.entries(ENTRIES)) {
    const { output } = await build({
      input: entry,
      platform: 'node',
      external: isExternal,
      plugins: [keepModuleUrls],
      output: {
        dir: FOLDER,
        entryFileNames: `${name}.js`,
        chunkFileNames: `${name}-[name]-[hash].js`,
        // An offloaded function is found by its name.
        keepNames: true,
      },
    });
    const [{ fileName, exports }] = output;
    const bundle = specifier(dirname(entry), resolve(FOLDER, basename(fileName)));
    writeFileSync(entry, `export { ${exports.join(', ')} } from ${bundle};\n`);
  }
}
