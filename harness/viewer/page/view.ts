// Which rows, lanes and messages the filters leave.

import type { PageMessage } from '../data.ts';
import type { Moment, Run } from './run.ts';

export interface Filters {
  /** Every step, and not just those that the story tells. */
  readonly all: boolean;
  readonly hiddenNodes: ReadonlySet<string>;
  readonly hiddenTypes: ReadonlySet<string>;
}

/** A message between two rows, which are fractional where it starts or ends between those shown. */
export interface Flight {
  readonly message: PageMessage;
  readonly from: number;
  readonly to: number;
  /** One that never comes to its receiver is a stub below its row. The stubs of a row fan out, and this is its place. */
  slot?: number;
}

/** Of the stubs on one side of a lane, any more share the last place. */
const MAX_SLOTS = 6;
/** Among no more nodes than this, there is room for the lane of one that only has a message on its way to it. */
const FEW_NODES = 8;

/** A promise actor that gives no result has no arrow, unless a fault struck it. */
export function isDrawn({ look, receivedBy, faults }: PageMessage): boolean {
  return look !== 'promise' || receivedBy !== undefined || faults !== undefined;
}

export class View {
  readonly rows: readonly Moment[];
  readonly lanes: readonly string[];
  readonly flights: readonly Flight[];
  /** For each row with stubs, how many places they take. */
  readonly slots = new Map<number, number>();
  /** For each moment, its row; or, if it is hidden, half a row before the next that is shown. */
  private readonly rowOfMoment: Float64Array;

  /** `visitor` is shown whatever the filters say, because a link led to it. */
  constructor(
    private readonly run: Run,
    private readonly filters: Filters,
    readonly visitor?: Moment,
  ) {
    const { moments } = run;
    const relevant = filters.all ? undefined : new Set(run.data.relevant);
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

  private shows({ kind, node, step, entered }: Moment, relevant: Set<number> | undefined): boolean {
    const { run } = this;
    const { hiddenNodes, hiddenTypes } = this.filters;
    if (node !== undefined && hiddenNodes.has(node)) return false;
    if (kind !== 'step') return true;
    if (relevant && !relevant.has(step)) return false;
    if (hiddenTypes.size === 0) return true;
    const isHidden = ({ type }: PageMessage): boolean => hiddenTypes.has(type);
    const [received, sent] = [run.received(step), run.sentBy(step)];
    if (received) return !isHidden(received);
    // A timer that only sends a hidden heartbeat goes with it.
    return !(run.data.steps[step].kind === 'timer' && sent.length > 0 && sent.every(isHidden) && !entered);
  }

  private chooseLanes(): string[] {
    const { nodes, messages, faults, ending } = this.run.data;
    const { all, hiddenNodes } = this.filters;
    const isNotable = ({ faults: met, look }: PageMessage): boolean =>
      met !== undefined || (look === 'pending' && nodes.length <= FEW_NODES);
    const involved = new Set([
      ...this.rows.map(({ node }) => node),
      ...faults.flatMap(({ fault }) => ('node' in fault ? fault.node : 'nodes' in fault ? fault.nodes : [])),
      ...messages.filter((message) => isNotable(message) && this.isShown(message.sentBy)).map(({ to }) => to),
      ending.blamed,
    ]);
    return nodes.filter((id) => id === this.visitor?.node || (!hiddenNodes.has(id) && (all || involved.has(id))));
  }

  private isShown(step: number | undefined): boolean {
    return step !== undefined && Number.isInteger(this.rowOf(this.run.ofStep[step].index));
  }

  private chooseFlights(): Flight[] {
    const { run } = this;
    const lanes = new Map(this.lanes.map((id, index) => [id, index]));
    const flights: Flight[] = [];
    const fans = new Map<string, Flight[]>();
    for (const message of run.data.messages) {
      const { sentBy, receivedBy, lostAt, to, type } = message;
      const sender = run.sender(message);
      if (!lanes.has(to) || !lanes.has(sender) || this.filters.hiddenTypes.has(type)) continue;
      if (!this.isShown(sentBy) && !this.isShown(receivedBy)) continue;
      const from = this.rowOf(run.ofStep[sentBy].index);
      if (receivedBy !== undefined || lostAt !== undefined) {
        const end =
          lostAt === undefined ? this.rowOf(run.ofStep[receivedBy!].index) : Math.ceil(this.rowOf(lostAt)) - 0.5;
        flights.push({ message, from, to: Math.max(end, from + 0.25) });
      } else if (isDrawn(message)) {
        const side = `${from} ${lanes.get(to)! < lanes.get(sender)!}`;
        flights.push({ message, from, to: from + 0.45 });
        (fans.get(side) ?? fans.set(side, []).get(side)!).push(flights.at(-1)!);
      }
    }
    const length = ({ message }: Flight): number => Math.abs(lanes.get(message.to)! - lanes.get(run.sender(message))!);
    for (const fan of fans.values()) {
      // The longest lies highest, so that none crosses another.
      fan
        .sort((a, b) => length(b) - length(a))
        .forEach((flight, slot) => (flight.slot = Math.min(slot, MAX_SLOTS - 1)));
      this.slots.set(fan[0].from, Math.max(this.slots.get(fan[0].from) ?? 0, Math.min(fan.length, MAX_SLOTS)));
    }
    return flights;
  }
}
