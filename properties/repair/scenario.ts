import fc from 'fast-check';
import {
  defineScenario,
  type FaultModel,
  type ParamValues,
  requireOneOf,
  requireRange,
  type System,
  type Violation,
  type World,
} from '../../harness/index.ts';
import { publishedClient, publishedServer, sizeForMean } from '../../machines/repair/index.ts';
import { findingText } from '../finding.ts';
import { idsOf } from '../kit.ts';
import { FINDINGS } from './findings.ts';
import { type Mutant, MUTANTS, withFixedTimeout } from './mutants.ts';
import {
  type Channels,
  type ClientId,
  type Cluster,
  FILE,
  MAX_CLIENTS,
  MAX_SERVERS,
  PAPER_TIMES,
  readModes,
  SECOND,
  type Setting,
  TIERS,
  twoClasses,
  type Version,
} from './setting.ts';
import { assemble } from './system.ts';

const COMMON = { times: PAPER_TIMES, timeout: 25 * SECOND, rounds: 3, latency: [5, 50] } as const;

const NO_CHANNELS: Channels = { uplink: 0, downlink: 0 };

function channelsOf({ uplink, downlink }: Channels): Channels {
  requireRange('uplink', uplink, { min: 0, max: 60 * SECOND, integer: true });
  requireRange('downlink', downlink, { min: 0, max: 60 * SECOND, integer: true });
  return { uplink, downlink };
}

const params = {
  clients: fc.integer({ min: 1, max: 6 }),
  servers: fc.integer({ min: 1, max: 3 }),
  /** How many of the hundred blocks each client loses, in turn. */
  losses: fc.array(fc.constantFrom(1, 2, 0, 5, 60, 100), { minLength: 1, maxLength: 4, size: 'max' }),
  modes: fc.constantFrom(
    'backoff-mode:(1, 20, 30, 20)',
    TIERS,
    'backoff-mode:(1, 45, 0, 45)',
    'backoff-mode:(5, 40, 10, 20)',
    'backoff-mode:(1, 0, 10, 0)',
  ),
  /** The index of each client's mode, in turn. Empty: all the modes, in turn. */
  tiers: [] as number[],
  /** The most repairs that a server has in progress. */
  capacity: fc.integer({ min: 1, max: 4 }),
  /** The most blocks in one response. The client asks again for the rest. */
  responseBlocks: fc.constantFrom(100, 40),
  /** The time that each shared channel takes over a block, or 0 for none. Slow enough for a few clients to congest it. */
  uplink: fc.constantFrom(0, 8 * SECOND),
  downlink: fc.constantFrom(0, SECOND / 2),
};

function settingOf(values: ParamValues<typeof params>): Setting {
  const { clients, servers, losses, tiers, capacity, responseBlocks } = values;
  const modes = readModes('Parameter "modes"', values.modes);
  requireRange('clients', clients, { min: 1, max: MAX_CLIENTS, integer: true });
  requireRange('servers', servers, { min: 1, max: MAX_SERVERS, integer: true });
  requireRange('losses.length', losses.length, { min: 1 });
  for (const lost of losses) requireRange('losses', lost, { min: 0, max: FILE.length, integer: true });
  for (const tier of tiers) requireRange('tiers', tier, { min: 0, max: modes.length - 1, integer: true });
  requireRange('capacity', capacity, { min: 1, integer: true });
  requireRange('responseBlocks', responseBlocks, { min: 1, integer: true });
  return {
    ...COMMON,
    ...channelsOf(values),
    clients: Array.from({ length: clients }, (_, index) => ({
      id: `c${index + 1}`,
      tier: tiers.length > 0 ? tiers[index % tiers.length] : index % modes.length,
      loses: losses[index % losses.length],
    })),
    servers: idsOf('s', servers),
    modes,
    capacity,
    responseBlocks,
    burst: FILE.length / 2,
  };
}

/** Anything but the announcement may be lost: a client that never hears of a delivery has nothing to repair. */
function faultsOf({ clients, servers }: Setting): FaultModel<Cluster> {
  const nodes = [...clients.map(({ id }) => id), ...servers];
  return {
    crash: {
      max: 3,
      nodes,
      downFor: [100, 60 * SECOND],
      orForever: true,
      when: (world, fault) => fault.kind === 'crash' && world.nodes[fault.node as ClientId].value !== 'unannounced',
    },
    delay: { max: 3, nodes, by: [1, 60 * SECOND] },
    drop: { max: 4, types: ['DATA', 'END', 'REPAIR_REQUEST', 'REPAIR_RESPONSE', 'BUSY'] },
    duplicate: { max: 2 },
  };
}

export function buildRepair(values: ParamValues<typeof params>, version: Version): System<Cluster> {
  const setting = settingOf(values);
  return assemble(setting, version, faultsOf(setting)).system;
}

export const repair = defineScenario({
  name: 'repair',
  description: 'File repair after a lossy broadcast, with back-off, admission control and fail-over',
  params: { ...params, timeouts: 'doubling', mutant: 'none' },
  formerParams: { ...NO_CHANNELS, timeouts: 'fixed' },
  build: ({ timeouts, mutant, ...values }) => {
    requireOneOf('timeouts', timeouts, ['doubling', 'fixed']);
    requireOneOf('mutant', mutant, Object.keys(MUTANTS) as Mutant[]);
    return buildRepair(values, timeouts === 'fixed' ? withFixedTimeout(MUTANTS[mutant]) : MUTANTS[mutant]);
  },
});

function remarkOn({ property }: Pick<Violation, 'property'>, { faults }: World<Cluster>): string | undefined {
  if (property.startsWith('S6 ')) return findingText(FINDINGS.R1);
  // The only faults are crashes of servers.
  return /^(F2|T2) /.test(property) && faults.length > 0 ? findingText(FINDINGS.R8) : undefined;
}

export const publishedRepair = defineScenario({
  name: 'repair:published',
  description:
    'File repair as published. It holds, unless the load is read as a maximum (defect=R1) or servers die (R8)',
  params: {
    /** `load` is an average, but with R1 it is a maximum. R8 lets all servers but one crash, and allows any load. */
    defect: 'none',
    fast: fc.integer({ min: 1, max: 12 }),
    slow: fc.integer({ min: 0, max: 4 }),
    servers: fc.integer({ min: 1, max: 3 }),
    /** The load that the paper's rule sizes the windows for. */
    load: fc.integer({ min: 1, max: 4 }),
    ...NO_CHANNELS,
  },
  formerParams: { defect: 'R1' },
  build: ({ defect, fast, slow, servers, load, ...channels }): System<Cluster> => {
    requireOneOf('defect', defect, ['none', 'R1', 'R8']);
    requireRange('fast', fast, { min: 0, max: MAX_CLIENTS, integer: true });
    requireRange('slow', slow, { min: fast > 0 ? 0 : 1, max: MAX_CLIENTS - fast, integer: true });
    requireRange('servers', servers, { min: 1, max: MAX_SERVERS, integer: true });
    requireRange('load', load, { min: 1, integer: true });
    const mode = sizeForMean({
      threshold: 1,
      fast: { clients: fast, seconds: PAPER_TIMES.short / SECOND },
      slow: { clients: slow, seconds: PAPER_TIMES.long / SECOND },
      servers,
      load,
    });
    const setting: Setting = {
      ...COMMON,
      ...channelsOf(channels),
      clients: twoClasses(fast, slow),
      servers: idsOf('s', servers),
      modes: [mode],
      capacity: defect === 'R1' ? load : undefined,
      meanLoad: defect === 'none' ? load : undefined,
      burst: FILE.length,
      responseBlocks: FILE.length,
    };
    const faults = defect === 'R8' ? { crash: { max: servers - 1, nodes: setting.servers } } : {};
    const { system } = assemble(setting, { client: publishedClient, server: publishedServer }, faults);
    return { ...system, remark: remarkOn };
  },
});
