// Puts the state of a running node into keys. Some state cannot be seen, such as the variables of a callback actor. While
// a node has any, two of its states are the same only if it came to them by the same steps.

import type { AnyActor, AnyMachineSnapshot } from 'xstate';
import { countListeners, isRunning } from '../../actors/chart/actor-adapter.ts';
import type { StockActor } from '../../actors/stock/stock-actor.ts';
import type { StockProcess } from '../../actors/stock/stock-process.ts';
import type { Ref } from '../../base/actor-ref.ts';
import type { Plan } from '../../model/plan.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { identityOf, Incomparable, keyOf, tryKeyOf } from './key.ts';
import type { MessageTable } from './message-table.ts';
import { refusal, type Saved, type Stepper } from './stepper.ts';

export interface Description {
  /** The keys of its actors, and of its timers and the results that it waits for. */
  readonly actors: string;
  readonly pending: string;
  /** What it has whose state cannot be seen. */
  readonly hidden: string | undefined;
  /** Whether it is one running machine, which a snapshot and its timers would bring back. */
  readonly isPlain: boolean;
  /** Whether it has spawned inline logic that is new. The same step taken again shows whether it is made afresh. */
  readonly isTentative: boolean;
}

export const IN_MODULES = 'state in its modules';

/** The subscription and the listener that `StockProcess` gives a root. */
const OWN_LISTENERS = 2;

export class Describer {
  /** Counts the times that a node has been brought to a state anew. */
  attempt = 0;
  /** For each inline logic: the attempt that first met it, or -1 once another has. */
  private readonly logics = new WeakMap<object, number>();
  /** The functions that the scenario gives its nodes, which are compared by identity. */
  private readonly given = new WeakSet<object>();
  /** Of the description in progress. */
  private process!: StockProcess;
  private readonly met = new Set<StockActor>();
  private hidden: string | undefined;
  private hasRefs = false;
  private isTentative = false;

  constructor(
    plan: Plan,
    private readonly stepper: Stepper,
    private readonly messageTable: MessageTable,
    private readonly refinements: Refinements,
  ) {
    const note = (value: object): unknown => (typeof value === 'function' ? this.given.add(value) && 0 : undefined);
    for (const { spec } of plan.nodes) tryKeyOf(spec.input, note);
  }

  /** For data that holds no reference to a node's own actors. */
  readonly standIn = (value: object): unknown =>
    this.given.has(value) ? identityOf(value) : this.messageTable.standIn(value);

  keyOfSaved({ snapshot, timers }: Saved): string | undefined {
    return tryKeyOf([snapshot.context, timers], this.standIn);
  }

  describe(node: SimNode): Description {
    const { stepper, met } = this;
    const life = node.life as Incarnation;
    const { self } = (this.process = life.process as StockProcess);
    met.clear();
    Object.assign(this, { hidden: undefined, hasRefs: false, isTentative: false });
    if (life.modules && stepper.isolation!.keepsState(node.planned, self.src as object, node.exports))
      this.hide(IN_MODULES);
    const [timers, results] = [stepper.timersOf(node), stepper.resultsOf(node)];
    const hasRaces = this.refinements.racingTimers.has(node.index);
    if (timers.length > 1 && !hasRaces) {
      this.refinements.racingTimers.add(node.index);
      throw new StartOver();
    }
    const addressed = [...(life.addresses.ofChildren?.keys() ?? [])];
    let actors: string;
    try {
      actors = keyOf([this.partsOf(self), addressed], this.inNode);
    } catch (error) {
      if (!(error instanceof Incomparable)) throw error;
      const place = error.path.slice(1, 9).join('.');
      throw refusal(node.id, `it holds ${error.message} at ${place}, which cannot be compared`, 'Keep it to data');
    }
    const pending = tryKeyOf(
      [
        timers.map(({ alarm: { delayed }, wait, cause }) => [
          hasRaces && wait,
          timers.findIndex((other) => other.cause === cause),
          delayed ?? this.hide('a timer that calls a function'),
        ]),
        results.map(({ detail }) => [detail.id, detail.outcome]),
      ],
      this.inNode,
    );
    if (pending === undefined) this.hide('a result or a delayed event that is not data');
    for (const actor of stepper.actors[node.index]) {
      if (!isRunning(actor.ref)) stepper.actors[node.index].delete(actor);
      else if (!met.has(actor)) this.hide(`the actor "${actor.id}", which is nobody's child`);
    }
    const { hidden, hasRefs, isTentative } = this;
    const isMachine = this.process.outline.isMachine && isRunning(self);
    return { actors, pending: pending ?? '', hidden, isPlain: isMachine && !hidden && !hasRefs, isTentative };
  }

  private hide(what: string): undefined {
    this.hidden ??= what;
  }

  private readonly inNode = (value: object): unknown => {
    if (typeof value === 'function' || !this.messageTable.isFleeting(value)) return this.standIn(value);
    this.hasRefs = true;
    if (value === this.process.self) return 'self';
    return (
      this.standIn(value) ?? (this.process.tree.actors.has(value as Ref) ? this.partsOf(value as AnyActor) : undefined)
    );
  };

  private partsOf(ref: AnyActor): unknown {
    const actor = this.process.tree.actors.get(ref)!;
    const { id, src } = ref;
    const isRoot = ref === this.process.self;
    const runs = isRunning(ref);
    const snapshot = ref.getSnapshot() as AnyMachineSnapshot & { input?: unknown };
    const { status, output, error, context, value, children, historyValue } = snapshot;
    // Its input may lead back to it.
    if (this.met.has(actor) && actor.kind === 'promise') return id;
    this.met.add(actor);
    if (runs && actor.kind === 'other') this.hide(isRoot ? 'logic that is not a machine' : `the actor "${id}"`);
    if (runs && actor.promise) this.hide(`the promise actor "${id}", while its body runs`);
    if (runs && countListeners(ref) > (isRoot ? OWN_LISTENERS : 0)) this.hide(`a subscription to "${id}"`);
    const input =
      actor.kind === 'promise' && runs && (tryKeyOf(snapshot.input, this.inNode) ?? this.hide(`the input of "${id}"`));
    const history = Object.entries({ ...historyValue }).map(([state, nodes]) => [state, nodes.map((left) => left.id)]);
    const logic = isRoot || !runs ? '' : typeof src === 'string' ? src : this.logicKey(src, id);
    const facts = [id, logic, ref.options.systemId, runs, status, JSON.stringify([value, history]), input];
    return { facts, context, output, error, children };
  }

  /** Logic that is made in a step may hold that step's variables. */
  private logicKey(logic: object, id: string): number | undefined {
    const first = this.logics.get(logic);
    if (first === undefined) this.isTentative = true;
    this.logics.set(logic, first === undefined || first === this.attempt ? this.attempt : -1);
    return this.logics.get(logic) === -1
      ? identityOf(logic)
      : this.hide(`the actor "${id}", whose logic it makes itself`);
  }
}
