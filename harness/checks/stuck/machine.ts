// One running machine, and what could still make it take a transition.

import { scheduledIn } from '../../actors/chart/actor-adapter.ts';
import { Chart } from '../../actors/chart/chart.ts';
import { answerOf } from '../../actors/chart/guards.ts';
import type { Scope } from '../../model/host.ts';
import { fits } from '../../model/outline.ts';
import type { Member } from '../../model/process.ts';
import { seeingAs } from '../../modules/bench/dispatch.ts';
import type { NodeModules } from '../../modules/bench/node-modules.ts';
import { inScope } from '../../platform/in-scope.ts';
import { type Arrow, type StateNode, arrowsOf, isIn, Layout, leaves, mayCoincide } from '../../actors/chart/layout.ts';
import type { Place } from './surroundings.ts';

function unknowable(): never {
  throw new Error('The answer depends on more than the context.');
}

const NOWHERE: Scope = {
  host: undefined,
  wallNow: unknowable,
  monotonicNow: unknowable,
  timeOrigin: unknowable,
  random: unknowable,
};

/** The types of the events by which a child's parent learns that it has succeeded, and that it has failed. */
export const resultTypesOf = (id: string): string[] => [`xstate.done.actor.${id}`, `xstate.error.actor.${id}`];

export class Machine {
  readonly layout: Layout;
  readonly active: readonly StateNode[];
  /** The state of its parent that has invoked it, if one has. */
  readonly invokedIn: StateNode | undefined;

  constructor(
    readonly actor: Member,
    /** Its node's id, and then those that lead to it. */
    readonly name: string,
    readonly parent: Machine | undefined,
    readonly place: Place,
  ) {
    this.layout = Layout.of(actor.outline as Chart);
    this.active = this.layout.activeIn(actor.state!);
    this.invokedIn = parent?.active.find(({ invoke }) => invoke.some(({ id }) => parent.actor.child(id) === actor));
  }

  /** Those at and below an actor. */
  static all(actor: Member, name: string, parent: Machine | undefined, place: Place): Machine[] {
    const isMachine = actor.outline instanceof Chart && actor.status === 'active' && actor.state;
    const own = isMachine ? new Machine(actor, name, parent, place) : undefined;
    // A child that was given no id has one that says nothing.
    const nameOf = ({ id, outline }: Member): string => `${name}/${/:|^\d+\./.test(id) ? outline.name : id}`;
    const below = [...(actor.running ?? [])].flatMap((child) => Machine.all(child, nameOf(child), own, place));
    return own ? [own, ...below] : below;
  }

  get ids(): string[] {
    return this.parent ? [...this.parent.ids, this.actor.id] : this.isRoot ? [] : [this.actor.id];
  }

  private get isRoot(): boolean {
    return this.actor === this.place.life.process.root;
  }

  /** Whether node code has made it or an ancestor, with `createActor`. It then sets its timers by itself. */
  private get isSelfMade(): boolean {
    return this.actor.self.system !== this.place.life.process.self.system;
  }

  get mayBeRestored(): boolean {
    return this.place.life.node.incarnation > 1 || this.isSelfMade;
  }

  /** The transitions of its active states, but for those whose events an inner state always takes first. */
  get arrows(): Arrow[] {
    const isTakenFirst = ({ source, eventType }: Arrow): boolean =>
      this.active.some((inner) => {
        const isOnlyWay = (node: StateNode): boolean =>
          node === source || (node.parent!.type !== 'parallel' && isOnlyWay(node.parent!));
        const isInner = inner !== source && isIn(inner, source) && isOnlyWay(inner);
        return isInner && inner.transitions.get(eventType)?.some(({ guard }) => !guard);
      });
    return this.active.flatMap(arrowsOf).filter((arrow) => !isTakenFirst(arrow));
  }

  isInWorkload({ eventType }: Arrow): boolean {
    return this.isRoot && this.place.workload.some((type) => fits(type, eventType));
  }

  /** Whether a delayed event is on its way that a transition is for. */
  isTimed({ eventType }: Arrow): boolean {
    const { actor, place } = this;
    if (this.isSelfMade)
      return scheduledIn(actor.self).some(({ target, event }) => target === actor.self && fits(event.type, eventType));
    return place.timers.some(({ alarm: { event, delayed } }) => {
      const isOwn = !delayed?.toPath || delayed.toPath.at(-1) === (this.isRoot ? undefined : actor.id);
      return isOwn && fits(event.type, eventType);
    });
  }

  /** False only if its guard fails on the present context, and asks for nothing else. */
  mayPass({ guard, eventType }: Arrow): boolean {
    const { actor, layout, place } = this;
    const modules = place.life.modules as NodeModules | undefined;
    const event = new Proxy(
      {},
      { get: (_, key) => (key === 'type' ? eventType : unknowable()), has: unknowable, ownKeys: unknowable },
    );
    const ask = (own: Function, params: unknown): boolean | undefined => {
      let readsContext = false;
      const args = {
        event,
        get context(): unknown {
          readsContext = true;
          return actor.context;
        },
      };
      const call = (code: Function): boolean =>
        Boolean(code(args, typeof params === 'function' ? params(args) : params));
      try {
        const answer = inScope(NOWHERE, () => (modules ? seeingAs(modules, own, call) : call(own)));
        return readsContext ? answer : undefined;
      } catch {
        return undefined;
      }
    };
    return answerOf(layout.machine, guard, ask) !== false;
  }

  /** Whether no transition at all, other than for events that are over, could end one of its states. */
  isShutIn(node: StateNode, over: readonly string[]): boolean {
    const { layout, parent, invokedIn } = this;
    const isWayOut = (arrow: Arrow): boolean =>
      !over.includes(arrow.eventType) && leaves(arrow, node) && mayCoincide(arrow.source, node);
    if (layout.nodes.flatMap(arrowsOf).some(isWayOut)) return false;
    return this.isRoot || (invokedIn !== undefined && parent!.isShutIn(invokedIn, resultTypesOf(this.actor.id)));
  }
}
