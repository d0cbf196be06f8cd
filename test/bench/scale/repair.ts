// The paper's example a hundred times over: 100,000 clients on ten servers, under all the properties of `repair`.

import assert from 'node:assert/strict';
import { simulator } from '../../../dist/properties/repair/simulate.js';

const clients = Number(process.argv[2] ?? 100_000);
const slow = Math.round(clients / 10);
const servers = 10;

// It throws unless the run holds.
const simulate = simulator({ fast: clients - slow, slow, servers, modes: 'backoff-mode:(1, 450, 460, 100)' });
const outcome = await simulate(1);
assert.equal(outcome.repairs().filter(({ end }) => end <= 580).length, clients);

const { user, system } = process.cpuUsage();
console.log(
  `repair: ${clients} clients on ${servers} servers, holds, peak load ${outcome.peak}, ${outcome.steps} steps, ` +
    `${process.uptime().toFixed(1)} s (${((user + system) / 1e6).toFixed(1)} s of CPU), ` +
    `${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
);
