import { observer, type Observer, type StepView, type World } from '../../harness/index.ts';
import type { Cluster } from './cluster.ts';

/** The last thing that a client or a group sent to the server. */
interface Contact {
  readonly sentAt: number;
  /** The incarnation of the server that last heard from the sender, since then or before. */
  readonly heardBy: number | undefined;
  readonly arrived: boolean;
}

/** What tells one finding from another, and cannot be seen in the state at the end of a run. */
interface Symptoms {
  /** By client, or by the number of the group. */
  readonly contacts: Map<string | number, Contact>;
  /** The clients that a server has acknowledged, itself or through their group. */
  readonly released: Set<string>;
  /** The server has got a file from a client in time, and not stored it. */
  ignoredUpload: boolean;
  /** The server has sent NACK to a client whose file it held. */
  needlessNack: boolean;
}

function senderOf(event: StepView['event']): string | number | undefined {
  if (event.type === 'REPORT') return event.group;
  return event.type === 'CLIENT_NACK' || event.type === 'UPLOAD' ? event.client : undefined;
}

/** Once the server has given a file up, what its client says explains nothing. */
function isTooLate({ nodes: { server } }: World<Cluster>, event: StepView['event']): boolean {
  return (
    event.type === 'CLIENT_NACK' && server.up && server.hasTag('finished') && !server.context.files.has(event.client)
  );
}

function watchServer(state: Symptoms, world: World<Cluster>, { event, sent }: StepView): void {
  const { server } = world.nodes;
  const { files, round } = server.context;
  const sender = senderOf(event);
  const contact = sender === undefined ? undefined : state.contacts.get(sender);
  if (contact && !isTooLate(world, event))
    state.contacts.set(sender!, { ...contact, heardBy: server.incarnation, arrived: true });
  if (event.type === 'UPLOAD' && event.round.number === round.number && !files.has(event.client)) {
    state.ignoredUpload ||= server.matches('assigning');
  }
  for (const { to, event: answer } of sent) {
    if (answer.type === 'NACK' && files.has(to)) state.needlessNack = true;
    if (answer.type === 'ACK') state.released.add(to);
    if (answer.type === 'VERDICT') for (const client of answer.delivered) state.released.add(client);
  }
}

export const symptoms: Observer<Symptoms, Cluster> = observer<Symptoms, Cluster>(
  () => ({
    contacts: new Map(),
    released: new Set(),
    ignoredUpload: false,
    needlessNack: false,
  }),
  (state, world) => {
    const { step, now } = world;
    if (!step) return;
    if (step.node === 'server') watchServer(state, world, step);
    for (const { to, event } of step.sent) {
      const sender = to === 'server' ? senderOf(event) : undefined;
      if (sender === undefined || isTooLate(world, event)) continue;
      state.contacts.set(sender, { sentAt: now, heardBy: state.contacts.get(sender)?.heardBy, arrived: false });
    }
  },
);
