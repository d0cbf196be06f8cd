// Turns the edges of a path into the faults and the order of a schedule. A schedule counts steps, random numbers and
// promise actors, and a state of a proof does not, so each node takes its steps once more.

import { low } from '../../base/range.ts';
import type { ChosenEvent, DueName, OrderedStep, PinnedDraw, Schedule } from '../../model/schedule.ts';
import { isResult, nameAmong } from '../../schedulers/rules.ts';
import { isTimer, type Result, type Timer } from '../../world/due.ts';
import type { SimNode } from '../../world/node.ts';
import type { Model } from '../model.ts';
import type { Local } from '../nodes/local.ts';
import { type Act, type Mail, NO_MORE, type Trigger } from '../nodes/trigger.ts';
import type { Move } from '../space/part.ts';
import type { Edge } from '../space/space.ts';
import type { Timing } from '../timed/occasion.ts';
import { PathFaults } from './path-faults.ts';
import { PathMail } from './path-mail.ts';
import type { Path } from './trace-back.ts';

/** A cycle is gone through until all that was waiting before it has come, within these numbers of rounds. */
const ROUNDS = { least: 2, most: 50 };

/** A schedule that has yet to be given times. */
export class PathSchedule {
  readonly order: DueName[] = [];
  /** With the rounds of the cycle. */
  readonly edges: Edge[] = [];
  /** For each step of the order: the index of its edge. */
  readonly edgeOf: number[] = [];
  private readonly rounds: number[] = [];
  private readonly draws: PinnedDraw[] = [];
  /** The events of generated workloads, by their places in the order. */
  private readonly chosen = new Map<number, ChosenEvent>();
  private readonly faults: PathFaults;
  private readonly mail: PathMail;
  private readonly locals: Local[];
  /** The causes that have come, and the timers and results that have come to a paused node. */
  private readonly came = new Set<number | Timer | Result>();

  constructor(
    private readonly model: Model,
    { edges, isDeadEnd, cycle }: Omit<Path, 'property'>,
  ) {
    this.faults = new PathFaults(model.plan, this.order);
    this.mail = new PathMail(model.plan, this.order, this.faults, (mail) => this.passOver(mail));
    this.locals = model.locals.all.map(([unstarted]) => unstarted);
    model.locals.resetAll();
    for (const edge of edges) this.add(edge);
    if (isDeadEnd) this.mail.flush(() => true);
    if (cycle) this.goRound(cycle);
  }

  private goRound(cycle: readonly Edge[]): void {
    const { model, locals, rounds } = this;
    const waiting = (): object[] => [
      ...this.mail.inFlight,
      ...model.stepper.nodes.flatMap((node) => model.stepper.waitsOf(node)),
    ];
    const old = new Set(waiting());
    while (rounds.length < ROUNDS.least || (rounds.length < ROUNDS.most && waiting().some((one) => old.has(one)))) {
      rounds.push(this.order.length);
      for (const edge of cycle) {
        this.add(edge);
        this.mail.flush((mail) => !locals[mail.to].isUrgent && model.ignored?.has(locals[mail.to], mail) === true);
      }
    }
  }

  private add(edge: Edge): void {
    const { move, timing } = edge;
    const { outcome } = move;
    const node = this.model.stepper.nodes[move.node];
    const trigger = move.mail ?? move.trigger ?? outcome?.act.trigger;
    const before = this.edges.at(-1)?.timing?.items ?? [];
    // Its place among the items that are like it.
    const nth = before
      .slice(0, timing?.place ?? 0)
      .filter(({ kind, mail }) => kind === timing!.item!.kind && mail === timing!.item!.mail).length;
    if (timing?.item?.isHeld) this.order.push({ kind: 'held', node: node.id });
    else if (trigger && trigger !== NO_MORE && !(timing?.isHeld && !node.up))
      this.name(node, trigger, move, timing, nth);
    else if (!trigger)
      this.faults.startOrEnd(node.id, timing!, nth, (stall) => !this.model.stepper.waitsOf(node).includes(stall));
    if (outcome) {
      this.locals[node.index] = outcome.next;
      this.perform(node, outcome.act, outcome.failure?.kind === 'loop');
      this.strike(node, move, timing);
    }
    this.faults.narrowPartitions(timing?.items ?? []);
    while (this.edgeOf.length < this.order.length) this.edgeOf.push(this.edges.length);
    this.edges.push(edge);
  }

  private name(node: SimNode, trigger: Trigger, { use }: Move, timing: Timing | undefined, nth: number): void {
    const { model, order } = this;
    const { kind } = trigger;
    const cause = model.workload.causes.findIndex(
      (one, index) => one.node === node.id && model.workload.triggers[index].includes(trigger),
    );
    if (kind === 'message')
      this.mail.use((trigger as Mail).orphanOf ?? (trigger as Mail), use ?? 'taken', timing && nth);
    else if (kind === 'detector')
      order.push({ kind, node: node.id, type: trigger.event!.type, from: model.plan.nodes[(trigger as Mail).from].id });
    else if (kind === 'timer' || kind === 'promise') this.nameWait(node, trigger, timing?.isHeld);
    else if (cause >= 0) order.push(this.nameOfCause(cause, trigger));
    else if (kind !== 'start' || model.refinements.postponesStarts) order.push({ kind, node: node.id });
    if (kind === 'restart') this.faults.restart(node.id);
  }

  private nameOfCause(index: number, { event, chosen }: Trigger): DueName {
    const { causes } = this.model.workload;
    const { node } = causes[index];
    this.came.add(index);
    if (chosen) this.chosen.set(this.order.length, chosen);
    if (!event) return { kind: 'start', node };
    const older = causes.filter(
      (other, i) => i < index && !this.came.has(i) && other.node === node && other.event?.type === event.type,
    );
    return { kind: 'workload', node, type: event.type, ...(older.length > 0 && { nth: 1 + older.length }) };
  }

  private nameWait(node: SimNode, { kind, place }: Trigger, isHeld: boolean | undefined): void {
    const alike = this.model.stepper.waitsOf(node).filter(kind === 'timer' ? isTimer : isResult);
    const due = alike[place!];
    this.order.push(
      nameAmong(
        due,
        alike.filter((other) => !this.came.has(other)),
      ),
    );
    this.faults.endOf(due);
    if (isHeld) this.came.add(due);
  }

  private perform(node: SimNode, act: Act, isStuck = false): void {
    const { decisions, draws } = this.model.stepper.perform(node, act, isStuck);
    this.draws.push(...draws);
    for (const [place, { fault }] of decisions.entries())
      if (fault && act.decisions[place] >= 0.5) this.faults.add(fault);
  }

  /** Sends the messages of a step, and notes the faults that strike in it. */
  private strike(node: SimNode, { outcome, sent }: Move, timing: Timing | undefined): void {
    const { faults, system } = this.model.plan;
    const { act } = outcome!;
    const blows = timing?.blows ?? [];
    for (const [index, mail] of sent.entries())
      this.mail.send(
        mail,
        blows.filter(({ place }) => place === index).map(({ kind }) => kind),
      );
    for (const { kind, place } of blows) {
      if (kind === 'drift') this.faults.add({ kind, node: node.id, rate: place * faults.drift!.rate });
      if (kind === 'partition' && place < 0)
        this.faults.add({ kind, nodes: [], at: { node: node.id, nth: node.steps } });
      if (kind === 'pause') this.faults.add({ kind, node: node.id, at: { nth: node.steps }, for: 0 });
      if (kind !== 'stall') continue;
      const result = this.model.stepper.waitsOf(node)[place] as Result;
      const { names, nth } = result.detail;
      const name = { node: node.id, actor: names[0], nth };
      this.faults.lengthen(result, { kind, ...name, by: 0 }, low(result.detail.latencyRange(system)));
    }
    if (!act.crash) return;
    const cut = sent.length < outcome!.sent.length && { sends: sent.length };
    const within = act.trigger.kind === 'crash' ? undefined : { at: { nth: node.steps }, ...cut };
    this.mail.senderCrashed(node.index, this.faults.crash(node.id, act.crash === 'restart', within));
  }

  /** A message arrives that the search has left out, since it can no longer matter. */
  private passOver(mail: Mail): void {
    const node = this.model.stepper.nodes[mail.to];
    if (node.up) this.perform(node, { trigger: mail, decisions: [], crash: undefined });
  }

  /** `times` has 0, then the time of each step, and then perhaps that at which the path ends. */
  withTimes(times: readonly number[], base: Pick<Schedule, 'params' | 'unjudged' | 'onTime'>): Schedule {
    const { draws, rounds } = this;
    const workloadEvents = [...this.chosen].map(([index, chosen]) => ({ ...chosen, at: times[index + 1] }));
    return {
      seed: 0,
      ...base,
      faults: this.faults.withTimes(times, base.onTime),
      ...(draws.length > 0 && { draws }),
      ...(workloadEvents.length > 0 && { workloadEvents }),
      order: this.order.map((name, index): OrderedStep => ({ at: times[index + 1], ...name })),
      ...(rounds.length > 0 && { cycle: rounds }),
    };
  }
}
