// Which machines of a node are stuck: they wait for a result that will not move them, and have no other way out.
// Wherever it cannot be told whether something could move one, it could.

import { holds, mayCoincide, sentBy } from '../../actors/chart/arrows.ts';
import {
  type Arrow,
  mayStopChild,
  Reading,
  resultTypesOf,
  runsCode,
  takesEvent,
  tellsParent,
  type Wait,
} from '../../actors/chart/waits.ts';
import type { Member } from '../../model/process.ts';
import type { Suspect } from '../../model/properties.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';
import { endsOf, isBusy, isSound, mayHear } from './outside.ts';
import { isPromise, stuckText } from './words.ts';

/** The `ids` of each lead from the root to its machine. */
export type Standing = readonly (Suspect & { readonly ids: readonly string[] })[];

/** An actor that is running. Only a machine has a `reading`. */
interface Placed {
  readonly actor: Member;
  readonly reading: Reading | undefined;
  readonly parent: Placed | undefined;
}

function actorsFrom(actor: Member, parent?: Placed): Placed[] {
  const reading = actor.status === 'active' ? actor.state && Reading.of(actor.state) : undefined;
  const own = { actor, parent, reading };
  return [own, ...[...(actor.running ?? [])].flatMap((child) => actorsFrom(child, own))];
}

/** The children that lead to it from the root. */
const lineOf = ({ actor, parent }: Placed): Member[] => (parent ? [...lineOf(parent), actor] : []);

const hasEnded = (child: Member | undefined): boolean => child !== undefined && child.status !== 'active';

class Prospects {
  readonly actors: readonly Placed[];

  constructor(
    private readonly run: RunState,
    private readonly life: Life,
  ) {
    this.actors = actorsFrom(life.process.root!);
  }

  /** The types of the events that the workload has for this node, or for the others. */
  private workload(isOwn: boolean): string[] {
    const { workload, generated } = this.run.plan;
    const isFor = ({ to }: { to: string }): boolean => (to === this.life.id) === isOwn;
    const chosen = generated.filter(isFor).flatMap(({ sources }) => [...sources.keys()]);
    return [...workload.filter(isFor).map(({ event }) => event.type), ...chosen];
  }

  /** Whether an event could set off code, which might abort a request or hold the function that resolves a promise. */
  private mayRunCode(machine: Placed, { state }: Wait): boolean {
    return this.actors.some((one) => {
      const { actor, reading, parent } = one;
      if (!reading) return parent ? actor.isWatched && !isPromise(actor) : this.workload(true).length > 0;
      const counts = (arrow: Arrow): boolean => takesEvent(arrow) && (actor.isWatched || runsCode(arrow));
      if (one !== machine) return actor.isWatched || reading.arrows.some(counts);
      return reading.arrows.some((arrow) => mayCoincide(arrow.source, state) && counts(arrow));
    });
  }

  /** Whether nothing is left that could settle a promise actor. A child machine answers for itself. */
  private isAbandoned(machine: Placed, wait: Wait): boolean {
    const { run, life } = this;
    const child = machine.actor.child(wait.id);
    const promise = child && life.promises!.get(child.self);
    if (!promise || isBusy(run, life, promise) || this.mayRunCode(machine, wait) || mayHear(run, life, promise))
      return false;
    const ends = endsOf(promise);
    // A server may hold a request until there is news, which another node's user may bring.
    if (ends.some(isSound)) return !wait.isLoop && this.workload(false).length === 0;
    if (ends.length > 0) return true;
    // One that has sent nothing may be waiting for a job, or for a user whose answer an `assign` passes on.
    const isForUser = (arrow: Arrow): boolean => takesEvent(arrow) && holds(arrow.source, wait.state);
    return !wait.isLoop && !machine.reading!.arrows.some(isForUser);
  }

  /** Whether a machine above it could stop a machine, other than on hearing from that. */
  private mayBeStopped({ actor, reading, parent }: Placed, isMute: boolean): boolean {
    if (!parent?.reading) return false;
    const { active, arrows } = parent.reading;
    const state = active.find(({ invoke }) => invoke.some(({ id }) => parent.actor.child(id) === actor));
    const ways = state ? parent.reading.exitsOf(state, [actor.id]) : arrows.filter(mayStopChild);
    const reports = isMute && ways.length > 0 ? sentBy(reading!.active[0].machine) : [];
    const isReport = ({ eventType }: Arrow): boolean =>
      resultTypesOf(actor.id).includes(eventType) ||
      (reports.includes(eventType) && !this.workload(true).includes(eventType));
    return !ways.every(isReport) || this.mayBeStopped(parent, false);
  }

  private isStuck(machine: Placed, wait: Wait): boolean {
    const { actor, parent } = machine;
    const { active, arrows, waits } = machine.reading!;
    const { state, id, done, failed } = wait;
    const around = active.flatMap((node) => (holds(node, state) ? node.invoke.map((one) => one.id) : []));
    const ended = around.filter((other) => hasEnded(actor.child(other)));
    const awaited = waits.filter((one) => one.state === state);
    if (machine.reading!.exitsOf(state, [...ended, ...awaited.map((one) => one.id)]).length > 0) return false;
    if (!awaited.every((one) => ended.includes(one.id) || this.isAbandoned(machine, one))) return false;
    // One that was written as a child may count on its parent to stop it.
    if (!parent) return !(actor.child(id)!.status === 'done' ? done : failed).some(tellsParent);
    const maySend = (arrow: Arrow): boolean => takesEvent(arrow) && mayCoincide(arrow.source, state) && runsCode(arrow);
    return !this.mayBeStopped(machine, !arrows.some(maySend));
  }

  suspectsIn(machine: Placed): Standing {
    const { life } = this;
    const { actor, reading, parent } = machine;
    return (reading?.waits ?? [])
      .filter((wait) => this.isStuck(machine, wait))
      .map((wait) => {
        const child = actor.child(wait.id)!;
        const line = lineOf(machine);
        return {
          key: child,
          node: life.id,
          ids: line.map(({ id }) => id),
          isCertain:
            !parent && reading!.waits.every(({ state, id }) => state !== wait.state || hasEnded(actor.child(id))),
          get text(): string {
            return stuckText(life, line, wait, child);
          },
        };
      });
  }
}

/** Undefined if the node is not running. */
export function standingOf(run: RunState, { up, life }: SimNode): Standing | undefined {
  if (!up || !life?.process.hasSnapshot) return undefined;
  const prospects = new Prospects(run, life);
  return prospects.actors.flatMap((actor) => prospects.suspectsIn(actor));
}
