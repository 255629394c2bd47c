// Compiles src/ into dist/, and bundles the web app, the entry points and the workflows.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { requireSupportedPlatform } from '../bin/platform.js';
import { isWebAppStale } from './changes.js';
import { run } from './commands.js';

requireSupportedPlatform();

// `npm pack` and a global install from git get here without the build tools.
if (!existsSync('node_modules/typescript')) run('npm ci --include=dev --ignore-scripts');

if (isWebAppStale()) run('npx vite build dashboard');

for (const name of readdirSync('dist')) {
  if (name !== 'web') rmSync(`dist/${name}`, { recursive: true });
}
run('npx tsc');
run('npx tsc -p tsconfig.client.json');

// For src/cli/routes.ts.
const { ENDPOINTS } = await import(pathToFileURL('dist/contract/endpoints.js').href);
const routes = Object.entries(ENDPOINTS).map(([name, { method, path, takes, answers }]) => [
  name,
  { method, path, takes, answers },
]);
writeFileSync('dist/cli/routes.json', JSON.stringify(Object.fromEntries(routes)));

await (await import('./bundle.js')).bundleEntryPoints();

const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  logger: new DefaultLogger('WARN'),
});
writeFileSync('dist/workflow-bundle.js', code);
