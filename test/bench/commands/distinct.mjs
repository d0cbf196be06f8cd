// Loaded before a command, it counts the runs of the search that differ in some step or its time.

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const { Trials } = await import(pathToFileURL(resolve('dist/harness/search/trials/trials.js')).href);
const { run } = Trials.prototype;
const seen = new Set();

Trials.prototype.run = function* (candidate, runIndex, log) {
  const sim = yield* run.call(this, candidate, runIndex, log);
  let hash = 0;
  for (let i = 0; i < log.steps; i++) {
    hash = Math.imul(hash ^ log.stepAt[i], 0x9e3779b1) + log.stepNode[i];
    hash = Math.imul(hash ^ (hash >>> 15) ^ log.stepKind[i], 0x85ebca6b);
  }
  seen.add(hash);
  return sim;
};

process.on('exit', () => console.error(seen.size));
