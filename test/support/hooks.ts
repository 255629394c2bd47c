// In a parallel run each worker has servers of its own, and the process that leads them has none.
const cluster = () => import('./cluster.js');

export async function mochaGlobalSetup() {
  if (process.env.TEST_SERVERS !== 'all') return;
  await (await import('../../infra/local-servers.js')).installServers();
}

export const mochaHooks = {
  // Also takes the developer's AWS keys from the environment.
  async beforeAll() {
    await cluster();
  },

  // In a parallel run this follows each file, and the servers end with the worker's process.
  async afterAll() {
    await (await import('./stowage.js')).disposeAll();
    if (!process.env.MOCHA_WORKER_ID) await (await cluster()).stopServers();
  },
};
