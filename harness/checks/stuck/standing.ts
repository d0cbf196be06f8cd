// Which machines of a node are stuck. Wherever it cannot be told whether something could still move one, it could.

import { andAfter, type Arrow, isIn, leaves, type StateNode } from '../../actors/chart/layout.ts';
import type { Member } from '../../model/process.ts';
import type { Suspect } from '../../model/properties.ts';
import type { SimNode } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';
import { Machine, resultTypesOf } from './machine.ts';
import { Place, Surroundings } from './surroundings.ts';
import { isPromise, type Wait, waitsOf } from './waits.ts';
import { stuckText } from './words.ts';

export interface Standing {
  /** One that `mayHear` is none while another node `isStirring`. Its `ids` lead from the root to its machine. */
  readonly suspects: readonly (Suspect & { readonly mayHear: boolean; readonly ids: readonly string[] })[];
  /** Whether an event of the workload would set off some code in it. */
  readonly isStirring: boolean;
}

/** Whether something may yet happen. These are in order, so the best of several is their maximum. */
const Hope = { none: 0, fromOtherNodes: 1, some: 2 } as const;

const hopeIf = (condition: boolean, otherwise: number = Hope.none): number => (condition ? Hope.some : otherwise);

/** The events of the state that has invoked a machine may be that machine's own reports. So they count as outer ones do. */
const OF_A_PARENT: readonly Arrow[] = [];

class Prospects {
  readonly machines: readonly Machine[];
  private taken: Arrow[] | undefined = undefined;

  constructor(private readonly place: Place) {
    const { id, process } = place.life;
    this.machines = Machine.all(process.root!, id, undefined, place);
  }

  /** What the workload could make the root do now. */
  private get offered(): Arrow[] {
    const [root] = this.machines;
    const doesSomething = (arrow: Arrow): boolean => arrow.target !== undefined || arrow.actions.length > 0;
    return (this.taken ??=
      root?.arrows.filter((arrow) => root.isInWorkload(arrow) && doesSomething(arrow) && root.mayPass(arrow)) ?? []);
  }

  /** And what it could then go on to. */
  private get ahead(): Arrow[] {
    const [root] = this.machines;
    const mayFollow = (arrow: Arrow): boolean => !arrow.eventType || root.isInWorkload(arrow);
    return this.offered.length > 0 ? andAfter(root.arrows.filter(mayFollow), mayFollow) : [];
  }

  get isStirring(): boolean {
    const { place, machines } = this;
    if (place.workload.length === 0) return false;
    if (!place.life.process.outline.isMachine) return place.life.process.status === 'active';
    return this.ahead.some((arrow) => machines[0].actor.isWatched || machines[0].layout.runsCode(arrow));
  }

  /** The transitions that a user could take within a state. Its own events count even if the workload leaves them out. */
  private ownArrows(machine: Machine, { state, arrows }: Wait): Arrow[] {
    const isOwn = (arrow: Arrow): boolean =>
      isIn(arrow.source, state) &&
      (machine.isInWorkload(arrow) || !(machine.layout.isAutomatic(arrow) || arrows.includes(arrow)));
    return machine.arrows.filter((arrow) => isOwn(arrow) && (arrow.target || arrow.actions.length > 0));
  }

  /** That an event will move a machine on from a state. `own` are as above, and `mayChange` is said of the contexts. */
  private ofExit(machine: Machine, state: StateNode, own: readonly Arrow[], mayChange: boolean): number {
    const { parent, invokedIn, layout } = machine;
    const mayBeSent =
      this.isStirring ||
      this.place.isListening() ||
      own.some((arrow) => layout.runsCode(arrow) && machine.mayPass(arrow));
    const isWithin = (arrow: Arrow): boolean => arrow.target !== undefined && isIn(arrow.source, state);
    const isElsewhere = ({ source }: Arrow): boolean => !machine.active.includes(source);
    const hopes = machine.arrows.map((arrow) => {
      // That the state around a child moves within itself does nothing for the child.
      if (!leaves(arrow, state) && !(own !== OF_A_PARENT && isWithin(arrow))) return Hope.none;
      const isSent = own.includes(arrow) || machine.isInWorkload(arrow);
      if ((isSent || machine.isTimed(arrow)) && machine.mayPass(arrow)) return Hope.some;
      if (arrow.eventType.startsWith('xstate.')) return Hope.none;
      return hopeIf(mayBeSent || (mayChange && (isSent || !arrow.eventType)), Hope.fromOtherNodes);
    });
    if (machine === this.machines[0])
      hopes.push(hopeIf(this.ahead.some((arrow) => isElsewhere(arrow) && leaves(arrow, state))));
    if (invokedIn) hopes.push(this.ofExit(parent!, invokedIn, OF_A_PARENT, mayChange));
    else if (parent) hopes.push(hopeIf(parent.arrows.some((arrow) => this.mayStopChild(parent, arrow))));
    return Math.max(Hope.none, ...hopes);
  }

  /** Whether a state also waits for a machine or an observable, which may be waiting for a user. */
  private awaitsOtherChild({ active, actor }: Machine, state: StateNode): boolean {
    const isAwaited = (node: StateNode, id: string): boolean =>
      [resultTypesOf(id)[0], `xstate.snapshot.${id}`].some((type) =>
        node.transitions.get(type)?.some(({ target }) => target),
      );
    const isOpenEnded = (child: Member | undefined): boolean => child?.status === 'active' && !isPromise(child);
    return active.some(
      (node) => isIn(node, state) && node.invoke.some(({ id }) => isAwaited(node, id) && isOpenEnded(actor.child(id))),
    );
  }

  private mayStopChild(parent: Machine, arrow: Arrow): boolean {
    const names = parent.layout.builtIns(arrow.actions).map((action) => action?.name);
    return parent.isInWorkload(arrow) && (names.includes('stopChild') || names.includes('enqueueActions'));
  }

  /** That an actor which has given no result will yet give one. */
  private ofResult(machine: Machine, wait: Wait, own: readonly Arrow[]): number {
    const { place, offered } = this;
    const { layout } = machine;
    const { doings, state } = wait;
    if (!doings || place.isBusy(doings) || place.mayBeRetrying) return Hope.some;
    // Such code may abort a request, or hold the function that resolves the promise.
    const near = [...own, ...offered.filter(({ source }) => isIn(state, source))];
    if (near.some((arrow) => layout.runsCode(arrow) && machine.mayPass(arrow))) return Hope.some;
    if (place.listeners(doings).some((to) => to !== 'an open socket')) return Hope.some;
    const mishap = place.mishapOf(doings);
    if (mishap?.isLost) return Hope.none;
    if (this.isStirring || place.listeners().includes('an element')) return Hope.some;
    const isOpen = place.isListening(doings);
    if (mishap && !mishap.isAnswer && wait.for === 'a result') return isOpen ? Hope.fromOtherNodes : Hope.none;
    const watchesUser = this.machines.some(
      (other) => other.actor.isWatched && other.arrows.some((arrow) => !other.layout.isAutomatic(arrow)),
    );
    const takesJobs = !mishap && !place.hasHungUp(doings) && layout.leadBackTo(wait.arrows, state);
    const mayBeTold =
      place.life.page !== undefined ||
      place.heldRequestOf(doings) !== undefined ||
      this.machines.some((one) =>
        one.arrows.some((arrow) => !one.layout.isAutomatic(arrow) && one.layout.runsCode(arrow)),
      );
    return hopeIf(isOpen || watchesUser || takesJobs || own.length > 0, mayBeTold ? Hope.fromOtherNodes : Hope.none);
  }

  /** Whether a state that may be meant to stay is one in which a user has something to do. */
  private isAtRest(machine: Machine, wait: Wait): boolean {
    const { state, child, arrows, mayStay } = wait;
    // Where nothing has failed, one way on is an exception to staying, and several are cases of which one is missing.
    const isOptional = arrows.length === 1 && (child?.status ?? 'done') === 'done';
    const isInUse = (): boolean => isOptional && this.offered.some(({ source }) => isIn(state, source));
    return mayStay && (this.ownArrows(machine, wait).length > 0 || isInUse());
  }

  private ofWait(machine: Machine, wait: Wait): number {
    const { state, child } = wait;
    if (this.isAtRest(machine, wait) || this.awaitsOtherChild(machine, state)) return Hope.some;
    const own = this.ownArrows(machine, wait);
    const ofResult = child?.status === 'active' ? this.ofResult(machine, wait, own) : Hope.none;
    if (ofResult === Hope.some) return ofResult;
    const mayChange = this.offered.length > 0 || own.some((arrow) => machine.mayPass(arrow));
    return Math.max(ofResult, this.ofExit(machine, state, own, mayChange));
  }

  suspectsIn(machine: Machine): Standing['suspects'] {
    const waits = waitsOf(machine).filter((wait) => wait.child?.status === 'active' || !this.isAtRest(machine, wait));
    const hopes = waits.map((wait) => this.ofWait(machine, wait));
    return [...new Set(waits.map(({ state }) => state))].flatMap((state) => {
      const hope = Math.max(...hopes.filter((_, index) => isIn(waits[index].state, state)));
      if (hope === Hope.some) return [];
      const own = waits.filter((wait) => wait.state === state);
      const isOver = own.every(({ child }) => child?.status !== 'active');
      const over = own.flatMap(({ child, arrows }) =>
        child ? resultTypesOf(child.id) : arrows.map(({ eventType }) => eventType),
      );
      return {
        key: own[0].child ?? machine.actor,
        node: this.place.life.id,
        ids: machine.ids,
        isCertain: isOver && machine.isShutIn(state, over),
        mayHear: hope === Hope.fromOtherNodes,
        get text(): string {
          return stuckText(machine, own);
        },
      };
    });
  }
}

/** Undefined if the node is not running. */
export function standingOf({ up, life }: SimNode, around: Surroundings): Standing | undefined {
  if (!up || !life?.process.hasSnapshot) return undefined;
  const prospects = new Prospects(new Place(life, around));
  return {
    suspects: prospects.machines.flatMap((machine) => prospects.suspectsIn(machine)),
    get isStirring(): boolean {
      return prospects.isStirring;
    },
  };
}

/** The same for a proof, whose nodes go on to other states. */
export function lastingStandingOf(run: RunState, node: SimNode): Standing | undefined {
  const standing = standingOf(node, new Surroundings(run, false));
  return standing && { ...standing };
}
