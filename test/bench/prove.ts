// The figures of `prove`, each from a process of its own. Name some of these parts to run only those:
// speed, timed, paxos, reductions, bugs, twins.

import assert from 'node:assert/strict';
import { defineScenario, isInputError } from 'statequake';
import abd from '../../examples/abd.ts';
import paxos from '../../examples/paxos.ts';
import raft from '../../examples/raft.ts';
import { REDUCTIONS } from '../../harness/prove/model.ts';
import { proveOrSearch } from '../../dist/harness/prove/prove.js';
import fischer from '../harness/prove/spin/fischer.ts';
import ring from '../harness/prove/spin/ring.ts';
import { paxosWith, spin } from '../harness/prove/spin/spin.ts';
import { nodes, sharedMessages } from '../harness/prove/two-phase.ts';
import { bugs } from './bugs/index.ts';
import { inFreshProcess, printTable } from './speed/measure.ts';

/** The benchmark's Paxos with so many proposers and crashes, and without its health monitor and its other faults. */
function smallPaxos(name: string, proposers: number, crashes: number) {
  const system = scenarioNamed(name).build({});
  const { monitor: _, ...rest } = system.nodes;
  const properties = system.properties.filter(({ kind }) => kind === 'safety');
  const workload = system.workload.slice(0, proposers);
  return defineScenario({
    name,
    ...system,
    nodes: rest,
    workload,
    properties,
    faults: { crash: { max: crashes, downFor: 10 } },
  });
}

function scenarioNamed(name: string) {
  const [, small, proposers, crashes] = /^(.*) (\d) (\d)$/.exec(name) ?? [];
  if (small) return smallPaxos(small, Number(proposers), Number(crashes));
  const own = {
    ring,
    fischer,
    'paxos, 1 crash': paxosWith(1),
    'paxos, 3 crashes': paxosWith(3),
    'two-phase commit': sharedMessages(5),
    'two-phase commit as nodes': nodes(5),
    'examples/paxos.ts': paxos,
    'examples/raft.ts': raft,
    'examples/abd.ts': abd,
  };
  return (
    own[name] ??
    bugs.find((bug) => bug.name === name)?.buggy ??
    bugs.find(({ correct }) => correct.name === name).correct
  );
}

async function proveHere(name: string, { checks = true, ...options }) {
  const before = process.memoryUsage.rss();
  try {
    const { verdict, timing, states, elapsedMs, bounds, untimedStory } = await proveOrSearch(
      scenarioNamed(name),
      options,
      checks,
    );
    const bytes = 1024 * process.resourceUsage().maxRSS - before;
    return { verdict, timing, states, seconds: elapsedMs / 1000, bounds, bytes, isUntimed: untimedStory !== undefined };
  } catch (error) {
    if (!isInputError(error)) throw error;
    return {
      verdict: 'refused',
      why: /reads a clock|it is a \w+|its `globals`/.exec(error.message)?.[0] ?? error.message,
    };
  }
}

const measure = (name: string, options: object): Awaited<ReturnType<typeof proveHere>> =>
  inFreshProcess('--one', name, JSON.stringify(options));
const whole = (amount: number) => amount.toLocaleString('en');
const boundsText = (bounds) => bounds.map(({ timeouts, faults }) => `${timeouts} and ${faults}`).join('; ') || 'none';

const PARTS = {
  speed() {
    assert.equal(measure('two-phase commit', { timeouts: 100, reductions: [] }).states, 8832);
    const models = [
      ['paxos, 1 crash', 'paxos', { CRASHES: 1, BUG: 0 }, {}],
      ['paxos, 3 crashes', 'paxos', { CRASHES: 3, BUG: 0 }, {}],
      ['ring', 'ring', { MEMBERS: 10, BUG: 0 }, { members: 10 }],
    ] as const;
    const rows = models.map(([name, model, defines, params]) => {
      const { states, seconds, bytes } = measure(name, { params, timeouts: 0, reductions: [] });
      const theirs = spin(model, defines, '-O2', 25);
      assert.equal(states, theirs.states);
      return [
        name,
        whole(states),
        seconds,
        states / seconds,
        bytes / states,
        theirs.seconds,
        (2 ** 20 * theirs.megabytes) / states,
      ];
    });
    printTable([
      ['Model', 'States', 'Seconds', 'States a second', 'Bytes a state', "Spin's seconds", "Spin's bytes"],
      ...rows,
    ]);
  },
  timed() {
    const params = { processes: 4, wait: 4 };
    const { verdict, timing, states, seconds, bytes } = measure('fischer', { params, timeMs: 120_000 });
    assert.deepEqual([verdict, timing], ['holds', 'declared']);
    printTable([
      ['Model', 'States', 'Seconds', 'States a second', 'Bytes a state'],
      ['fischer, 4 processes', whole(states), seconds, states / seconds, bytes / states],
    ]);
  },
  paxos() {
    const cases = [
      ['paxos:adopts-last-reply', 3, 0, 0],
      ['paxos:counts-old-promises', 2, 1, 0],
      ['paxos:promise-not-persisted', 2, 0, 1],
      ['paxos:accept-keeps-old-promise', 3, 0, 0],
      ['paxos', 2, 1, 1],
    ] as const;
    const rows = cases.map(([name, proposers, timeouts, crashes]) => {
      const results = [REDUCTIONS, REDUCTIONS.filter((one) => one !== 'interchangeable')].map((reductions) =>
        measure(`${name} ${proposers} ${crashes}`, { timeouts, reductions, timeMs: 60_000, anyTiming: true }),
      );
      return [
        name,
        `${proposers}, ${timeouts}, ${crashes}`,
        results[0].verdict,
        ...results.flatMap(({ states, seconds }) => [whole(states), seconds]),
      ];
    });
    printTable([
      [
        'Paxos',
        'Proposers, time-outs, crashes',
        'Verdict',
        'States',
        'Seconds',
        'Without `interchangeable`',
        'Seconds',
      ],
      ...rows,
    ]);
  },
  reductions() {
    const variants = [[], ...REDUCTIONS.map((reduction) => [reduction]), REDUCTIONS];
    const rows = [
      ['paxos, 1 crash', 0],
      ['two-phase commit as nodes', 6],
    ].map(([name, timeouts]: [string, number]) => [
      name,
      ...variants.map((reductions) => whole(measure(name, { timeouts, reductions }).states)),
    ]);
    printTable([['States', 'None', ...REDUCTIONS, 'All'], ...rows]);
  },
  bugs() {
    const rows = bugs.map(({ name, params }) => {
      const full = measure(name, { params, timeMs: 10_000 });
      if (full.why) return [name, full.why, '', ''];
      const alone = measure(name, { params, timeMs: 10_000, checks: false });
      const textOf = ({ verdict, isUntimed }) =>
        verdict === 'violated' ? 'found' : isUntimed ? 'only without time' : verdict;
      return [name, textOf(full), full.seconds, textOf(alone)];
    });
    printTable([['Bug', 'Result', 'Seconds', 'Without its check'], ...rows]);
  },
  twins() {
    const rows = [...new Set(bugs.map(({ correct }) => correct.name))].map((name) => {
      const { verdict, timing, why, states, bounds } = measure(name, { timeMs: 30_000 });
      return why ? [name, why, '', '', ''] : [name, verdict, timing, whole(states), boundsText(bounds)];
    });
    printTable([['Twin', 'Result', 'Timing', 'States', 'Time-outs and faults finished'], ...rows]);
  },
};

const [first, ...others] = process.argv.slice(2);
if (first === '--one') console.log(JSON.stringify(await proveHere(others[0], JSON.parse(others[1]))));
else for (const part of first ? [first, ...others] : Object.keys(PARTS)) PARTS[part]();
