// What is around the machines of a node: its queue, its workload, its connections and its listeners.

import { Connections } from '../../devices/connections/connections.ts';
import type { Endpoint } from '../../devices/connections/endpoint.ts';
import { isRequest } from '../../devices/connections/packets.ts';
import type { Doings, Listening } from '../../model/doings.ts';
import type { Packet } from '../../model/packet.ts';
import { keepersOf, listensTo } from '../../platform/process.ts';
import type { Message, Result, Timer } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';

type Pending = Timer | Message | Result;

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];

/** What has gone wrong for an actor, in words. What `isLost` it still waits for, and anything else is over. */
export interface Mishap {
  readonly text: string;
  readonly isLost?: boolean;
  /** Whether it has been told of that by a server, which may expect it to wait. */
  readonly isAnswer?: boolean;
}

/** A run between two steps. */
export class Surroundings {
  readonly steps: number;
  private pending: Map<Life, Pending[]> | undefined = undefined;

  /** Unless it `isWhole`, the nodes of the run are in states that do not go together. */
  constructor(
    readonly run: RunState,
    readonly isWhole = true,
  ) {
    this.steps = run.steps;
  }

  /** An incarnation's timers, the messages that it has sent and the results of its promises, if they are still to come. */
  pendingOf(life: Life): Pending[] {
    if (!this.pending) {
      const pending = (this.pending = new Map<Life, Pending[]>());
      for (const due of this.run.queue.entries) {
        if (due.kind !== 'timer' && due.kind !== 'message' && due.kind !== 'promise') continue;
        const owner = due.kind === 'timer' ? due.owner : due.kind === 'message' ? due.sender : due.detail.life;
        if (!pending.get(owner)?.push(due)) pending.set(owner, [due]);
      }
    }
    return this.pending.get(life)?.filter(({ slot }) => slot >= 0) ?? [];
  }
}

const isSound = (end: Endpoint): boolean => end.isOpen && !end.isUnref && !end.isCutOff;

/** One node of those. */
export class Place {
  private readonly run: RunState;
  private types: string[] | undefined = undefined;

  constructor(
    readonly life: Life,
    private readonly around: Surroundings,
  ) {
    this.run = around.run;
  }

  /** The types of all the events that the workload has for it, whether or not they are still to come. */
  get workload(): string[] {
    const { workload, generated } = this.run.plan;
    const { id } = this.life;
    return (this.types ??= [
      ...new Set(workload.flatMap(({ to, event }) => (to === id ? event.type : []))),
      ...generated.flatMap(({ to, sources }) => (to === id ? [...sources.keys()] : [])),
    ]);
  }

  get timers(): Timer[] {
    return this.around.pendingOf(this.life).filter((due) => due.kind === 'timer');
  }

  listeners(by?: Doings): Listening['to'][] {
    return this.life.doings!.listeners.flatMap((one) => ((!by || one.by === by) && one.isThere() ? one.to : []));
  }

  private get connections(): Connections | undefined {
    return this.run.devices.get(Connections.id) as Connections | undefined;
  }

  /** Its sockets and streamed answers: those that are open, or were when an actor began. One that it has a request on is none. */
  private streams(asker?: Doings): Endpoint[] {
    const since = asker?.startedIn ?? Infinity;
    const isAskedOn = (end: Endpoint): boolean =>
      end.opening?.packet === 'connect' && asker?.sent.get(end)?.packet === 'request';
    return this.connections?.streamsOf(this.life).filter((end) => end.overIn >= since && !isAskedOn(end)) ?? [];
  }

  /** Whether the world outside the scenario could reach its code: by a socket, a server, a lock, a page or a signal. */
  isListening(asker?: Doings): boolean {
    const { life, connections } = this;
    return (
      this.streams(asker).some(isSound) ||
      connections?.listeners.services.has(life) === true ||
      connections?.listeners.keepRunning(life) === true ||
      [...this.run.devices.values()].some((device) => device !== connections && device.keepsRunning(life)) ||
      [...keepersOf(life)].some((isOpen) => isOpen()) ||
      this.listeners().some((to) => to !== 'an open socket') ||
      SIGNALS.some((signal) => listensTo(life, signal))
    );
  }

  /** Whether it may be trying to get through to a node that is down or cut off for good, or waiting for its chance. */
  get mayBeRetrying(): boolean {
    const { nodes, bus } = this.run;
    const isFaulty = bus.barriers.length > 0 || nodes.some(({ up, downFrom }) => !up && downFrom);
    return (
      this.around.isWhole &&
      isFaulty &&
      (this.timers.some(({ alarm }) => !alarm.delayed) || this.listeners().includes('the page'))
    );
  }

  /** Whether an actor's code has brought about a timer, a message or a result that is still to come. */
  isBusy({ steps }: Doings): boolean {
    return this.around
      .pendingOf(this.life)
      .some((due) => steps.has(due.cause) && (due.kind !== 'timer' || !due.alarm.delayed));
  }

  /** The request of an actor that a server has, and has not answered. */
  heldRequestOf(doings: Doings): Packet | undefined {
    return sentBy(doings).find(([end, packet]) => isRequest(packet) && isSound(end))?.[1];
  }

  /** Whether an actor has had connections, and all of them are over. */
  hasHungUp(doings: Doings): boolean {
    return doings.sent.size > 0 && !sentBy(doings).some(([end]) => isSound(end));
  }

  mishapOf(doings: Doings): Mishap | undefined {
    const { failure } = doings;
    const sent = sentBy(doings);
    const [, lost] = sent.find(([end, packet]) => isRequest(packet) && end.isOpen && end.isCutOff) ?? [];
    if (lost)
      return { text: `Its request ${lost.type} or the answer was lost, and nothing times it out`, isLost: true };
    if (sent.some(([end]) => isSound(end))) return undefined;
    if (failure?.status)
      return { text: `Its request ${failure.request} was answered with ${failure.status}`, isAnswer: true };
    if (failure) return { text: `Its request ${failure.request} failed` };
    const streams = this.streams(doings);
    const [own] = sent.findLast(([, packet]) => !isRequest(packet)) ?? [];
    const ended = own ?? (streams.some(isSound) ? undefined : streams.findLast(isBroken));
    if (ended)
      return { text: `The connection to ${ended.peer} (${ended.about}) has ${ended.isOpen ? 'died' : 'closed'}` };
    if (sent.length === 0 && this.listeners(doings).includes('an open socket'))
      return { text: 'It listens for `open` on a socket that was open already' };
    return undefined;
  }
}

const isBroken = (end: Endpoint): boolean => !end.isOpen || end.isCutOff;

const sentBy = ({ sent }: Doings): [Endpoint, Packet][] => [...(sent as Map<Endpoint, Packet>)];
