// Turns the moves of a path into the faults and the order of a schedule. A schedule counts steps, random numbers and
// promise actors, and a state of a proof does not, so each node takes its steps once more.

import { clamp, low } from '../../base/range.ts';
import type { CrashFault } from '../../faults/crash.ts';
import type { Fault, MessageName } from '../../model/fault.ts';
import type { DueName, OrderedStep, PinnedDraw, Schedule } from '../../model/schedule.ts';
import { nameAmong } from '../../schedulers/rules.ts';
import type { SimNode } from '../../world/node.ts';
import type { Model } from '../model.ts';
import type { Act, Mail } from '../nodes/trigger.ts';
import type { Move } from '../space/part.ts';
import type { Input } from '../space/workload.ts';
import type { Path } from './trace-back.ts';

interface InFlight {
  readonly mail: Mail;
  readonly name: Required<MessageName>;
  /** Under `loseInFlight`: the crash of its sender. */
  crash?: Crash;
  isDoubled?: boolean;
}

interface Crash {
  readonly node: string;
  readonly restarts: boolean;
  /** For one that ends a step. */
  readonly within?: Pick<CrashFault, 'at' | 'sends'>;
  readonly spares: NonNullable<CrashFault['spares']>[number][];
  /** The steps of the order at which it begins and ends, from 1. */
  readonly since: number;
  until?: number;
}

/** A schedule that has yet to be given times. */
export class UntimedSchedule {
  readonly order: DueName[] = [];
  private readonly faults: (Fault | Crash)[] = [];
  private readonly draws: PinnedDraw[] = [];
  private readonly inFlight: InFlight[] = [];
  private readonly counts = new Map<string, number>();

  /** With `toEnd`, the messages that can no longer matter arrive too, so that nothing is left to happen. */
  constructor(
    private readonly model: Model,
    last: Path,
    toEnd: boolean,
  ) {
    const paths: Path[] = [];
    for (let path = last; path.before; path = path.before) paths.push(path);
    model.locals.resetAll();
    for (const { move, input, before } of paths.reverse()) this.add(move!, input, before!);
    while (toEnd && this.inFlight.length > 0) this.passOver(this.inFlight[0]);
  }

  private add(move: Move, input: Input | undefined, before: Path): void {
    const { model, order } = this;
    const { outcome, mail } = move;
    const node = model.stepper.nodes[move.node];
    if (input) order.push(this.nameOfCause(input, before));
    else if (mail?.kind === 'message') this.use(move, mail.orphanOf ?? mail);
    else if (mail)
      order.push({ kind: 'detector', node: node.id, type: mail.event.type, from: model.plan.nodes[mail.from].id });
    else if (outcome!.act.trigger.kind !== 'start' || model.refinements.postponesStarts)
      order.push(this.nameOfOwn(node, outcome!.act));
    if (!outcome) return;
    const { act } = outcome;
    if (act.trigger.kind === 'restart') this.crashesOf(node).at(-1)!.until = order.length;
    this.perform(node, act, outcome.failure?.kind === 'loop');
    for (const sent of move.sent) {
      const link = { from: node.id, to: model.plan.nodes[sent.to].id, type: sent.event.type };
      const nth = sent.to === sent.from ? 1 : 1 + (this.counts.get(JSON.stringify(link)) ?? 0);
      this.counts.set(JSON.stringify(link), nth);
      this.inFlight.push({ mail: sent, name: { ...link, nth } });
    }
    if (!act.crash) return;
    const cut = move.sent.length < outcome.sent.length && { sends: move.sent.length };
    const within = act.trigger.kind !== 'crash' && { within: { at: { nth: node.steps }, ...cut } };
    const crash = { node: node.id, restarts: act.crash === 'restart', ...within, spares: [], since: order.length };
    this.faults.push(crash);
    for (const one of model.plan.faults.crash!.loseInFlight ? this.inFlight : [])
      if (one.mail.from === node.index) one.crash ??= crash;
  }

  private crashesOf({ id }: SimNode): Crash[] {
    return this.faults.filter((fault): fault is Crash => !('kind' in fault) && fault.node === id);
  }

  private nameOfCause({ index }: Input, { row }: Path): DueName {
    const { causes, stages } = this.model.workload;
    const { done } = stages[row[this.model.plan.nodes.length]];
    const { node, event } = causes[index];
    if (!event) return { kind: 'start', node };
    const older = causes.filter(
      (other, i) => i < index && !done[i] && other.node === node && other.event?.type === event.type,
    );
    return { kind: 'workload', node, type: event.type, ...(older.length > 0 && { nth: 1 + older.length }) };
  }

  private nameOfOwn(node: SimNode, { trigger: { kind, place } }: Act): DueName {
    const { stepper } = this.model;
    if (kind === 'timer') return nameAmong(stepper.timersOf(node)[place!], stepper.timersOf(node));
    if (kind !== 'promise') return { kind, node: node.id };
    const results = stepper.resultsOf(node);
    return nameAmong(results[place!], results);
  }

  private perform(node: SimNode, act: Act, isStuck = false): void {
    const { decisions } = this.model.stepper.perform(node, act, isStuck);
    for (const [place, { draw, fault }] of decisions.entries()) {
      const value = act.decisions[place] ?? 0;
      if (draw !== undefined) this.draws.push({ node: node.id, nth: draw, value });
      else if (value >= 0.5) this.faults.push(fault!);
    }
  }

  private use({ use }: Move, mail: Mail): void {
    const { inFlight } = this;
    const one = inFlight.find((other) => other.mail === mail && (use !== 'sender crashed' || other.crash))!;
    const ahead = inFlight
      .slice(0, inFlight.indexOf(one))
      .filter(({ mail: { to, lane } }) => to === mail.to && lane >= 0 && lane === mail.lane);
    for (const ignored of use === 'doubled' ? [] : ahead) this.passOver(ignored);
    if (use === 'copied' || use === 'doubled') {
      this.faults.push({ kind: 'duplicate', ...one.name });
      one.isDoubled = true;
      inFlight.splice(inFlight.indexOf(one), 0, one);
    }
    if (use === 'drop' || use === 'partition') {
      this.faults.push({ kind: 'drop', ...one.name, ...(use === 'partition' && { script: {} }) });
      inFlight.splice(inFlight.indexOf(one), 1);
    } else if (use !== 'doubled') this.arrive(one, use !== 'sender crashed');
  }

  private arrive(one: InFlight, isSpared: boolean): void {
    const { from, to, type, nth } = one.name;
    this.inFlight.splice(this.inFlight.indexOf(one), 1);
    this.order.push({ kind: 'message', node: to, type, from, nth });
    // A duplicate has no number of its own, and nor has what a node sends to itself.
    if (isSpared) one.crash?.spares.push(one.isDoubled || from === to ? { to, type } : { to, type, nth });
  }

  /** Lets a message arrive that the search has left out, since it can no longer matter. */
  private passOver(one: InFlight): void {
    const node = this.model.stepper.nodes[one.mail.to];
    this.arrive(one, true);
    if (node.up) this.perform(node, { trigger: one.mail, decisions: [], crash: undefined });
  }

  /** `times` has 0, and then the time of each step. The steps are put in the order of their times. */
  withTimes(times: readonly number[], base: Pick<Schedule, 'params' | 'unjudged'>): Schedule {
    const downFor = this.model.plan.faults.crash?.downFor ?? 0;
    const faults = this.faults.map((fault): Fault => {
      if ('kind' in fault) return fault;
      const { node, restarts, within, spares, since, until } = fault;
      const length = until === undefined ? low(downFor) : clamp(downFor, times[until] - times[since]);
      return {
        kind: 'crash',
        node,
        at: times[since],
        ...within,
        ...(restarts && { downFor: length }),
        ...(spares.length > 0 && { spares }),
      };
    });
    const order = this.order
      .map((name, index): OrderedStep => ({ at: times[index + 1], ...name }))
      .sort((a, b) => a.at - b.at);
    return { seed: 0, ...base, faults, ...(this.draws.length > 0 && { draws: this.draws }), order };
  }
}
