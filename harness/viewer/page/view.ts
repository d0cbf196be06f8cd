// Which rows, lanes and messages the filters leave.

import type { PageMessage } from '../data.ts';
import type { Moment } from './moments.ts';
import type { Run } from './run.ts';
import { countBefore } from './sorted.ts';

export interface Filters {
  /** Every step, and not just those that led to the violation. */
  readonly all: boolean;
  readonly hiddenNodes: ReadonlySet<string>;
  readonly hiddenTypes: ReadonlySet<string>;
}

/** A message between two rows, which are fractional where it starts or ends between those shown. */
export interface Flight {
  readonly message: PageMessage;
  readonly from: number;
  readonly to: number;
}

export class View {
  readonly rows: readonly Moment[];
  readonly lanes: readonly string[];
  readonly flights: readonly Flight[];
  /** For each moment, its row; or, if it is hidden, half a row before the next that is shown. */
  private readonly rowOfMoment: Float64Array;

  /** `visitor` is shown whatever the filters say, because a link led to it. */
  constructor(
    private readonly run: Run,
    private readonly filters: Filters,
    readonly visitor?: Moment,
  ) {
    const { moments } = run.timeline;
    const relevant = filters.all ? undefined : new Set(run.data.violation?.relevantSteps);
    const rows: Moment[] = [];
    this.rowOfMoment = new Float64Array(moments.length);
    for (const moment of moments) {
      const shown = moment === visitor || this.shows(moment, relevant);
      this.rowOfMoment[moment.index] = shown ? rows.push(moment) - 1 : rows.length - 0.5;
    }
    this.rows = rows;
    this.lanes = this.chooseLanes();
    this.flights = this.chooseFlights();
  }

  rowOf(moment: number): number {
    return this.rowOfMoment[moment] ?? this.rows.length - 1;
  }

  private shows({ kind, node, step }: Moment, relevant: Set<number> | undefined): boolean {
    const { run } = this;
    const { hiddenNodes, hiddenTypes } = this.filters;
    if (node !== undefined && hiddenNodes.has(node)) return false;
    if (kind !== 'step') return true;
    if (relevant && !relevant.has(step)) return false;
    if (hiddenTypes.size === 0) return true;
    const isHidden = ({ event }: PageMessage): boolean => hiddenTypes.has(event.type);
    const [received, sent] = [run.received(step), run.sentBy(step)];
    if (received) return !isHidden(received);
    // A timer that only sends a hidden heartbeat goes with it.
    return !(run.data.steps[step].kind === 'timer' && sent.length > 0 && sent.every(isHidden) && !run.entered(step)[0]);
  }

  private chooseLanes(): string[] {
    const { nodes, messages, faults, violation } = this.run.data;
    const { all, hiddenNodes } = this.filters;
    const involved = new Set([
      ...this.rows.map(({ node }) => node),
      ...faults.flatMap(({ fault }) => ('node' in fault ? fault.node : 'nodes' in fault ? fault.nodes : [])),
      ...messages.filter((m) => m.faults && this.isShown(m.sentBy)).map(({ to }) => to),
      violation?.node,
    ]);
    return nodes
      .map(({ id }) => id)
      .filter((id) => id === this.visitor?.node || (!hiddenNodes.has(id) && (all || involved.has(id))));
  }

  private isShown(step: number | undefined): boolean {
    return step !== undefined && Number.isInteger(this.rowOf(this.run.timeline.ofStep[step].index));
  }

  private chooseFlights(): Flight[] {
    const { run } = this;
    const { moments, ofStep } = run.timeline;
    const lanes = new Set(this.lanes);
    const flights: Flight[] = [];
    for (const message of run.data.messages) {
      const { sentBy, receivedBy, arrivesAt, to, event } = message;
      if (!lanes.has(to) || !lanes.has(run.sender(message)) || this.filters.hiddenTypes.has(event.type)) continue;
      if (!this.isShown(sentBy) && !this.isShown(receivedBy)) continue;
      const from = this.rowOf(ofStep[sentBy].index);
      let end = from + 0.45;
      if (receivedBy !== undefined) end = this.rowOf(ofStep[receivedBy].index);
      else if (message.fate === 'in flight') end = this.rows.length - 1.5;
      else if (arrivesAt !== undefined) {
        end = Math.ceil(this.rowOf(countBefore(moments, ({ at }) => at <= arrivesAt))) - 0.5;
      }
      flights.push({ message, from, to: Math.max(end, from + 0.25) });
    }
    return flights;
  }
}
