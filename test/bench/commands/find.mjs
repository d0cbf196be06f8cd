// `statequake check` of the build in the working directory, without shrinking and with a limit on its CPU time.

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const built = (file) => import(pathToFileURL(resolve('dist', file)).href);
const { resolveTarget } = await built('cli/target.js');
const { check } = await built('harness/index.js');

const { target, params, seed, limit } = JSON.parse(process.argv[2]);
const { scenario } = await resolveTarget(target);
const controller = new AbortController();
const { verdict, runs } = await check(scenario, {
  params,
  seed,
  runs: 1e9,
  workers: 1,
  shrink: false,
  signal: controller.signal,
  onProgress() {
    const { user, system } = process.cpuUsage();
    if (user + system > 1e6 * limit) controller.abort();
  },
});
console.log(JSON.stringify({ found: verdict === 'violated', runs }));
