// Uploads a file through three bistros, each node a real process, and kills a bistro while it holds a piece.
// Usage: npm run net:upload -- [FILE]

import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folder, portsFor, start } from '../processes.ts';
import { BISTROS, type Plan } from './plan.ts';

const LARGEST = 100e6;

const at = (path: string): URL => new URL(path, import.meta.url);
const file = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? fileURLToPath(at('../../../docs/viewer.png')));
const stats = statSync(file, { throwIfNoEntry: false });
if (!stats?.isFile() || stats.size > LARGEST) {
  console.error(`Cannot upload ${file}: it has to be a file of at most ${LARGEST / 1e6} MB.`);
  process.exit(2);
}

console.log(`Uploading ${file}, of ${stats.size} bytes, in three pieces of which any two are enough.`);
const peers = await portsFor(['server', 'client', ...BISTROS]);
const began = Date.now();
const plan: Plan = { peers, file, folder, opensAt: began, timeout: Math.ceil(200 + stats.size / 20_000) };
const bistros = BISTROS.map((id) => start(at('bistro.ts'), id, plan));
await Promise.all(bistros.map((bistro) => bistro.says('listens')));

// The other two take about as long to start.
const opensAt = 2 * Date.now() - began;
const [server, client] = ['server', 'client'].map((id) => start(at(`${id}.ts`), id, { ...plan, opensAt }));
const wentDirect = server.says('has the file').then(() => {
  throw new Error(
    'This computer is so busy that the client missed its rounds, and sent the file to the server itself.',
  );
});
await Promise.race([Promise.all(bistros.map((bistro) => bistro.says('holds piece'))), wentDirect]);
await bistros[0].kill();
console.log('Killed b1, which had the first half of the file.');

await Promise.all([server.says('has the file'), client.says('is acknowledged')]);
const isSame = readFileSync(join(folder, 'copy')).equals(readFileSync(file));
console.log(isSame ? 'The server has the same bytes.' : 'The server has other bytes.');
process.exit(isSame ? 0 : 1);
