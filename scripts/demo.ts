// Checks the lease protocol, which holds, and then a copy of it with a planted mistake.

import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

/** The parts of a story that need knowledge of the machines: the parameters, the changes of context, and the last state. */
const DETAILS = [/Parameters: [^]*?\n\n/, /\s+\| [^]*?(?=\n *\d+ ms |\n\n)/g, /The state that broke it:[^]*?\n\n/];

function check(args: string, expectedExit: number): void {
  console.log(`$ npx statequake check ${args}`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, 'check', ...args.split(' ')], {
    encoding: 'utf8',
  });
  if (status !== expectedExit) {
    console.error(`${stdout}${stderr}\nThe demo expected exit code ${expectedExit}, and got ${status}.`);
    process.exit(1);
  }
  console.log(DETAILS.reduce((text, detail) => text.replace(detail, ''), stdout));
}

console.log(`1. A protocol that holds

A video server, the "grantor", promises each viewer a stream for a limited time: a lease. The viewer
renews the lease while it watches. Statequake runs these XState machines a thousand times, under
crashes, lost messages and bad clocks, and checks at every step that the promises are kept.
`);
check('lease --runs 1000', 0);

console.log(`2. The same protocol, with a mistake that we planted

The grantor should save its leases, so that they survive a crash. In this copy it does not.
Statequake is not told what is wrong. It searches for a run that breaks a rule, and tells its story.

  h1                 the one viewer, or "holder". It gets WATCH when its user presses play
  serial, seq        the number of a lease, and of a message about it
  duration           the length of a lease in ms. 'any' leaves it to the grantor
  → streaming.light  the state that a machine enters, here streaming under a light load
`);
check('lease --param mutant=forget-on-restart --param holders=1 --param capacity=2 --seed 4', 1);

console.log(`The grantor promised a stream, crashed, and came back knowing nothing of it.
This story leaves out the machines' variables. The replay shows them too.`);
