import { progress, type Property, reachable, safety, termination, tolerance, type World } from '../../harness/index.ts';
import type { BistroId, ClientId, Cluster, Layout } from './cluster.ts';
import { type Admission, history } from './history.ts';

interface Assumptions {
  /** A crash takes the node's messages in flight with it. */
  readonly loseInFlight: boolean;
  /** The kindest reading of A_BI and A_IB: a bistro's ACK may overtake its DATA, which is judged when the round ends. */
  readonly bistrosAcknowledge: boolean;
  /** The longest that a client waits for its verdict, and that the whole upload takes. */
  readonly verdictWithin: number;
  readonly duration: number;
}

type W = World<Cluster>;

const SERVER = { each: ['server'] } as const;

/** Delays, drops, duplicates and pauses: all that the paper's model leaves out. */
export const networkFaults = ({ faults }: W): number => faults.filter(({ fault }) => fault.kind !== 'crash').length;
const held = ({ nodes }: W): number => nodes.server.context.files.size;
const hasStopped = ({ nodes }: W, id: ClientId): boolean => nodes[id].status === 'done';

function holdsFile({ files }: Layout, { nodes }: W, id: ClientId): boolean {
  const stored = nodes.server.context.files.get(id);
  const original = files.get(id)!;
  return stored?.length === original.length && original.every((byte, index) => byte === stored[index]);
}

/** In A_DF, members keep each other informed only if what they send arrives in time. */
function linksAreReliable({ algorithm }: Layout, { loseInFlight }: Assumptions, w: W): boolean {
  return networkFaults(w) === 0 && !(algorithm === 'df' && loseInFlight && w.faults.length > 0);
}

function safetyProperties(layout: Layout, assumptions: Assumptions): Property<Cluster>[] {
  const { algorithm, clients, bistros, C, code } = layout;
  const room = C * code.m;
  const abandoned = (w: W): ClientId | undefined =>
    clients.find((id) => hasStopped(w, id) && !holdsFile(layout, w, id));
  const explain = (w: W): string => `${abandoned(w)} has stopped, and the server does not have its file.`;
  const crowded = (w: W): Admission | undefined =>
    w.read(history).admitted.find((group) => group.clients.size > room && group.bistros[0] !== 'server');
  const replacement = safety<Cluster>(
    'F3 a server that replaces another has every file that was acknowledged',
    (w) => w.step?.kind !== 'restart' || !abandoned(w),
    { ...SERVER, explain },
  );
  return [
    safety(
      'S1 a client is acknowledged only if the server holds its file, byte for byte',
      (w, id) =>
        w.step?.event.type !== 'ACK' ||
        (assumptions.bistrosAcknowledge && w.step.from !== 'server') ||
        holdsFile(layout, w, id),
      {
        each: clients,
        explain: ({ nodes }, id) =>
          `the server holds ${nodes.server.context.files.get(id)?.length ?? 0} bytes for a file of ${layout.files.get(id)!.length}.`,
      },
    ),
    safety('S2 no bistro holds more than C files’ worth', ({ nodes }, id) => nodes[id].context.shelf.length <= room, {
      each: bistros,
    }),
    safety(
      `S2 no group admits more clients than it has room for${algorithm === 'df' ? ', while links are reliable' : ''}`,
      (w) => !w.step || !crowded(w) || (algorithm === 'df' && !linksAreReliable(layout, assumptions, w)),
      {
        each: algorithm === 'df' ? bistros : (SERVER.each as readonly (BistroId | 'server')[]),
        explain: (w) => {
          const group = crowded(w)!;
          return `${[...group.clients].join(', ')} were sent to ${group.bistros.join(', ')}, which have room for ${room}.`;
        },
      },
    ),
    ...(algorithm === 'df' ? [replacement] : []),
    safety(
      'S3 when a round ends, each file that the server lacks is with a running client',
      (w) => !w.step || !w.read(history).ended || !abandoned(w),
      { ...SERVER, explain },
    ),
  ];
}

function inlineProperties({ clients, C }: Layout): Property<Cluster>[] {
  return [
    safety(
      'S4 at most C clients go direct in a round',
      (w) => w.read(history).admitted.every((group) => group.bistros[0] !== 'server' || group.clients.size <= C),
      SERVER,
    ),
    safety(
      'P3 a round delivers C files or all that remain, while links are reliable',
      (w) => {
        const { ended } = w.read(history);
        return !ended || held(w) >= Math.min(ended.heldBefore + C, clients.length) || networkFaults(w) > 0;
      },
      { ...SERVER, explain: (w) => `the round delivered ${held(w) - w.read(history).ended!.heldBefore}.` },
    ),
    safety(
      'T2 there are at most ⌈n/C⌉ rounds, and one more for each network fault',
      (w) => w.read(history).round <= Math.ceil(clients.length / C) + networkFaults(w),
      SERVER,
    ),
  ];
}

function livenessProperties(layout: Layout, assumptions: Assumptions): Property<Cluster>[] {
  const { algorithm, clients, bistros, code, directory } = layout;
  const isLost = ({ nodes }: W, members: readonly string[]): boolean =>
    members.filter((id) => nodes[id as BistroId].up).length < code.m;
  const groupsOf = (w: W, round: number): readonly (readonly string[])[] => {
    if (algorithm === 'df') return directory;
    const admissions = [...(w.read(history).admissions[round]?.values() ?? [])];
    return admissions.map((group) => group.bistros).filter(([first]) => first !== 'server');
  };
  const allAreIn = (w: W): boolean => held(w) === clients.length;
  const explain = ({ nodes }: W): string =>
    `the server lacks ${clients.filter((id) => !nodes.server.context.files.has(id)).join(', ')}.`;
  const straggler = ({ nodes }: W): string | undefined =>
    clients.find((id) => !nodes[id].matches('done')) ??
    bistros.find((id) => nodes[id].up && (nodes[id].context.shelf.length > 0 || !nodes[id].matches('empty'))) ??
    (nodes.server.hasTag('finished') ? undefined : 'server');
  return [
    safety(
      'F1 no round is repeated unless a group has lost more than d − m members, while links are reliable',
      (w) => {
        if (!w.step) return true;
        const { ended, round } = w.read(history);
        if (!ended || round === ended.round || !linksAreReliable(layout, assumptions, w)) return true;
        return groupsOf(w, ended.round).some((members) => isLost(w, members));
      },
      { ...SERVER, explain: (w) => `round ${w.read(history).round} has begun, though no group was lost.` },
    ),
    progress('P1 every file reaches the server, if the direct round outlasts the network’s faults', {
      eventually: allAreIn,
      explain,
      ...SERVER,
    }),
    progress('P2 a client that uploads gets ACK or NACK', {
      when: ({ step }) => step?.sent[0]?.event.type === 'UPLOAD' && step.event.type !== 'NACK',
      eventually: ({ step }) => step?.event.type === 'ACK' || step?.event.type === 'NACK',
      within: assumptions.verdictWithin,
      each: clients,
    }),
    tolerance('F2 faults cost only rounds', { recovers: allAreIn, within: assumptions.duration, explain, ...SERVER }),
    termination('T3 every client stops, the server finishes and every live bistro is empty', {
      done: (w) => !straggler(w),
      explain: (w) => `${straggler(w)} has not finished.`,
    }),
    reachable('the server has every file', allAreIn, SERVER),
  ];
}

export function uploadProperties(layout: Layout, assumptions: Assumptions): Property<Cluster>[] {
  const { stopRound } = layout;
  return [
    ...safetyProperties(layout, assumptions),
    ...(stopRound === undefined
      ? inlineProperties(layout)
      : [
          safety<Cluster>(
            'T1 there are at most T_stop rounds',
            (w) => !w.step || w.read(history).round <= stopRound,
            SERVER,
          ),
        ]),
    ...livenessProperties(layout, assumptions),
  ];
}
