import fc from 'fast-check';
import {
  type AnyScenario,
  defineScenario,
  type Fault,
  type FaultModel,
  type Params,
  requireOneOf,
  requireRange,
  type System,
} from '../../harness/index.ts';
import { type Algorithm, type Departure, withDefects } from '../../machines/upload/index.ts';
import { type Cluster, LATENCY, type Layout, layOut, nodesOf, TIMEOUT } from './cluster.ts';
import { remarkOn } from './diagnosis.ts';
import { history } from './history.ts';
import { uploadProperties } from './properties.ts';
import { versionOf } from './reading.ts';
import { type Dimensions, sizeUp } from './sizing.ts';
import { symptoms } from './symptoms.ts';

const NETWORKS = ['reliable', 'slow', 'lossy'] as const;
const PROBINGS = ['random', 'fixed'] as const;

export interface UploadParams extends Dimensions {
  /** Groups' worth of bistros beyond what the first round needs. */
  readonly spares: number;
  /** The time over which the clients arrive. */
  readonly spread: number;
  /** The size of the smallest file. */
  readonly bytes: number;
  /** Every wait for an answer. */
  readonly timeout?: number | null;
  /** The most bistros that crash in a run. Null is 6, or enough to lose a group and one more. */
  readonly crashes: number | null;
  /** Whether a crash also loses the messages that the node has sent and that have not arrived. */
  readonly loseInFlight: boolean;
  /** A `slow` one delays messages and pauses a bistro. A `lossy` one also drops and duplicates messages. */
  readonly network: string;
  /** Only in A_DF: the most times that the server is replaced, and the order in which clients try groups. */
  readonly replacements?: number;
  readonly probing?: string;
}

function paramsOf(algorithm: Algorithm): Params {
  const coded = algorithm === 'f' || algorithm === 'df';
  return {
    n: fc.integer({ min: 1, max: 5 }),
    C: fc.integer({ min: 1, max: 2 }),
    /** p and ε only decide the sizes. They do not limit which bistros the search may crash. */
    p: 0.1,
    // The smaller ε needs more than three copies, which is where the thesis's own code exists.
    epsilon: coded
      ? fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(0.1), weight: 4 }, fc.constant(1e-4))
      : 0.1,
    s: null,
    ...(coded && { r: null, alpha: null, d: null, m: null }),
    ...(algorithm !== 'ib' && { Tstop: fc.constantFrom(null, 3, 4) }),
    spares: fc.integer({ min: 0, max: 2 }),
    spread: fc.constantFrom(0, 40),
    bytes: 16,
    timeout: null,
    crashes: null,
    ...(algorithm === 'df' && { replacements: 2, probing: 'random' }),
  };
}

function faultsOf({ bistros, timing, code }: Layout, params: UploadParams, roundLength: number): FaultModel<Cluster> {
  const { loseInFlight, network, replacements = 0 } = params;
  const crashes = params.crashes ?? Math.max(6, code.d - code.m + 2);
  const isServer = (fault: Fault): boolean => fault.kind === 'crash' && fault.node === 'server';
  const replaced: FaultModel<Cluster>['crash'] = {
    max: crashes + replacements,
    nodes: ['server', ...bistros],
    restarts: ['server'],
    downFor: [timing.timeout, roundLength],
    // The server fails only once the first deadline has passed.
    when: ({ now, faults }, next) => {
      const alike = faults.filter(({ fault }) => fault.kind === 'crash' && isServer(fault) === isServer(next));
      return isServer(next) ? now >= timing.window && alike.length < replacements : alike.length < crashes;
    },
  };
  const crash = { ...(replacements > 0 ? replaced : { max: crashes, nodes: bistros }), loseInFlight };
  return {
    ...(crash.nodes!.length > 0 && crash.max > 0 && { crash }),
    ...(network !== 'reliable' && { delay: { max: 3, by: [1, roundLength] } }),
    ...(network !== 'reliable' && bistros.length > 0 && { pause: { max: 1, nodes: bistros, for: [1, roundLength] } }),
    ...(network === 'lossy' && { drop: { max: 3 }, duplicate: { max: 2 } }),
  };
}

/** With `departures`, even none, it is a published scenario, whose failures name their finding. */
export function buildUpload(
  algorithm: Algorithm,
  params: UploadParams,
  departures?: readonly Departure[],
): System<Cluster> {
  const { n, C, p, epsilon, s = null, spread, loseInFlight, replacements = 0, probing = 'random' } = params;
  const sizing = sizeUp(algorithm, params);
  requireRange('spares', params.spares, { min: 0, max: 100_000, integer: true });
  requireRange('spread', spread, { min: 0, integer: true });
  requireRange('bytes', params.bytes, {
    min: 0,
    max: Math.max(16, Math.floor(2 ** 28 / (n * sizing.code.d))),
    integer: true,
  });
  const timeout = params.timeout ?? TIMEOUT;
  requireRange('timeout', timeout, { min: 2 * LATENCY[1] + 1, max: 1000, integer: true });
  if (params.crashes !== null) requireRange('crashes', params.crashes, { min: 0, integer: true });
  requireRange('replacements', replacements, { min: 0, integer: true });
  requireOneOf('network', params.network, NETWORKS);
  requireOneOf('probing', probing, PROBINGS);
  const layout = layOut(algorithm, sizing, { ...params, timeout });
  const { window, collection, lastCall } = layout.timing;
  const roundLength = window + collection;
  const rounds = sizing.stopRound ?? Math.ceil(n / C);
  const duration = (rounds + 1) * roundLength + lastCall;
  const resize = algorithm === 'ib' && s === null ? { p, epsilon } : undefined;
  const keepsFiles = departures?.includes('keepFiles') ?? false;
  return {
    nodes: nodesOf(layout, withDefects(departures ?? []), { resize, probing, keepsFiles }),
    workload: layout.clients.map((to, index) => ({
      at: Math.floor((index * spread) / n),
      to,
      event: { type: 'SUBMIT' as const },
    })),
    network: { latency: LATENCY },
    faults: { until: (rounds + 1) * roundLength, ...faultsOf(layout, params, roundLength) },
    clockOffset: 0,
    horizon: 2 * duration,
    observers: departures ? [history, symptoms] : [history],
    properties: uploadProperties(layout, {
      loseInFlight,
      bistrosAcknowledge: departures?.includes('D2') ?? false,
      // Chapter 4 acknowledges nobody before the end.
      verdictWithin: keepsFiles ? duration : 2 * roundLength,
      duration,
    }),
    metrics: { rounds: ({ nodes }) => nodes.server.context.round.number },
    ...(departures && { remark: (violation, world) => remarkOn(layout, departures, violation, world) }),
  };
}

const TITLES: Record<Algorithm, string> = {
  bi: 'Bistro upload with copies and a bounded number of rounds',
  ib: 'Bistro upload with copies and the server as a bistro',
  f: 'Bistro upload with Reed–Solomon pieces',
  df: 'Bistro upload with pieces, self-managing groups and a replaceable server',
};

function versionsOf(algorithm: Algorithm): { sound: AnyScenario; published: AnyScenario } {
  return {
    sound: defineScenario({
      name: `upload-${algorithm}`,
      description: `${TITLES[algorithm]}, under crashes and a faulty network`,
      params: { ...paramsOf(algorithm), loseInFlight: fc.boolean(), network: 'lossy' },
      build: (params) => buildUpload(algorithm, params as unknown as UploadParams),
    }),
    published: defineScenario({
      name: `upload-${algorithm}:published`,
      description: `${TITLES[algorithm]}, as published and kindly read, under the crashes that the paper allows`,
      params: {
        ...paramsOf(algorithm),
        loseInFlight: false,
        network: 'reliable',
        /** `literal` follows the figures wherever they slip or can be misread. */
        reading: 'kind',
        /** The points at which to use the sound version, such as `D1,D3`. */
        repairs: 'none',
        /** The points to read literally. All others are repaired, unless that would cure these too. */
        only: 'all',
        /** Whether clients hear of a new server as bistros do. Without that, D11b shows. */
        ...(algorithm === 'df' && { tellClients: true }),
      },
      formerParams: { reading: 'literal', ...(algorithm === 'df' && { tellClients: false }) },
      build: (given) => {
        const params = given as unknown as UploadParams;
        const { departures, timeout } = versionOf(algorithm, given);
        return buildUpload(algorithm, { ...params, timeout: params.timeout ?? timeout }, departures);
      },
    }),
  };
}

export const upload = { bi: versionsOf('bi'), ib: versionsOf('ib'), f: versionsOf('f'), df: versionsOf('df') };
