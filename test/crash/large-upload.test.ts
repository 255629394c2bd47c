import assert from 'node:assert/strict';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { Stowage } from '../support/stowage.js';
import { remotely, Tree } from '../support/trees.js';

const MEGABYTES = 300;
const PRINT_PEAK =
  '--import=data:text/javascript,process.on(`exit`,()=>console.error(process.resourceUsage().maxRSS))';

const peakMegabytes = (pid) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

describe('a large file', () => {
  it('is held in memory neither by the command line nor by the server', async function () {
    if (process.platform !== 'linux') this.skip();
    const stowage = await Stowage.start({ STOWAGE_MAX_FILE_MB: '1024' });
    const tree = new Tree({ 'disk.bin': '\0' });
    try {
      truncateSync(tree.at('disk.bin'), MEGABYTES * 2 ** 20);
      const container = await stowage.container();
      const { pid } = stowage.process;
      // Resets the peak, which the server's start has raised.
      writeFileSync(`/proc/${pid}/clear_refs`, '5');
      const before = peakMegabytes(pid);
      const { code, stderr } = await stowage.cli(['sync', tree.root, ...remotely(container)], {
        env: { NODE_OPTIONS: PRINT_PEAK },
      });
      assert.equal(code, 0, stderr);
      assert.equal((await container.get('/files'))[0].size, MEGABYTES * 2 ** 20);
      const [command, server] = [parseInt(stderr) / 1024, peakMegabytes(pid) - before];
      assert.ok(command < 250, `the command took ${command} MB`);
      assert.ok(server < 250, `the server grew by ${server} MB`);
    } finally {
      tree.dispose();
      await stowage.dispose();
    }
  });
});
