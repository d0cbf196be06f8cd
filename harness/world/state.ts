import type { NodeEvent } from '../base/actor-ref.ts';
import { copyInput } from '../base/copy.ts';
import { hashSeed, hashText, mix, unit } from '../base/hash.ts';
import { clamp, within } from '../base/range.ts';
import type { Coverage } from '../model/coverage.ts';
import type { Host } from '../model/host.ts';
import type { Loaded, Plan, PlannedNode } from '../model/plan.ts';
import type { Origin, Process } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import type { NodeSpec } from '../model/system.ts';
import type { World } from '../model/world.ts';
import { Bus } from './bus.ts';
import { ChosenEvents } from './chosen-events.ts';
import { Detector } from './detector.ts';
import { type Due, Entry, type Stimulus } from './due.ts';
import { type Ending, impossible } from './ending.ts';
import { FaultLog } from './fault-log.ts';
import type { Device, Injector, Judge, Watcher } from './hooks.ts';
import { type Life, SimNode } from './node.ts';
import type { RealWait, SimPromise } from './promise.ts';
import { Queue } from './queue.ts';
import type { Step } from './step.ts';
import { LANES, Ties } from './ties.ts';

export interface RunStateOptions {
  createProcess(node: PlannedNode, logic: NodeSpec['machine'], host: Host, origin: () => Origin): Process;
  /** Prepares an incarnation. If it is to have modules of its own, returns the function that loads them. */
  prepare(node: PlannedNode, host: Host): (() => Loaded | Promise<Loaded>) | undefined;
  /** Gives an incarnation, in its first step, the devices that it has without asking. */
  boot?(life: Life): void;
  readonly watcher?: Watcher;
  readonly coverage?: Coverage;
  /** The index of a step whose code is known not to return, and so is not run. Those that were undone count. */
  readonly stuckAt?: number;
}

export interface DeviceClass<D extends Device> {
  /** Its name, as it follows "uses". It is the same in every copy of this package, which the class is not. */
  readonly id: string;
  new (run: RunState): D;
}

const WORKLOAD_KEY = hashText('workload');

/** The state of one run. Whoever makes one supplies its injector, its judge and the view that user code gets. */
export abstract class RunState {
  abstract readonly injector: Injector;
  abstract readonly judge: Judge;
  abstract readonly world: World;

  now = 0;
  steps = 0;
  /** How many more were begun for a chosen event that the node did not take. */
  stepsUndone = 0;
  /** The step in progress, or the one just taken while properties look at it. */
  step: Step | undefined = undefined;
  /** The incarnation whose code may act: that of the step in progress. */
  acting: Life | undefined = undefined;
  /** That code has queued promise callbacks, which must run before its step can end. */
  unsettled = false;
  /** The promise actors whose bodies have settled in that step, in order. */
  readonly settled: SimPromise[] = [];
  promiseWaits: Map<string, RealWait> | undefined = undefined;
  /** Real work that must be over before the run goes on. */
  readonly awaited: Promise<unknown>[] = [];
  /** Why the run could not happen in reality, if it could not. It follows "but". */
  unreal: string | undefined = undefined;
  readonly cleanUps: (() => void)[] = [];
  /** For a scheduler that has to know: a node's last random number was for a `choose` among so many options. */
  onChoice: ((node: SimNode, options: number) => void) | undefined = undefined;
  ending: Ending | undefined = undefined;

  readonly seedKey: number;
  /** When each workload event that has a range comes in this run. */
  readonly workloadTimes: readonly number[];
  readonly chosen: ChosenEvents | undefined;
  readonly nodes: readonly SimNode[];
  readonly queue = new Queue<Due>();
  readonly faultLog: FaultLog = new FaultLog(this);
  readonly ties: Ties;
  readonly bus: Bus;
  readonly detector: Detector | undefined;
  readonly watcher: Watcher | undefined;
  /** By their ids: those that something has used. */
  readonly devices = new Map<string, Device>();
  /** By node: an error from one of its handlers that looks like a bug in it. */
  readonly handlerErrors = new Map<string, string>();
  /** What has come due at each node that is suspended. */
  readonly backlogs = new Map<SimNode, Stimulus[]>();
  private lastRanks: Map<number, number> | undefined = undefined;
  private given = 0;

  constructor(
    readonly plan: Plan,
    readonly schedule: Schedule,
    readonly options: RunStateOptions,
  ) {
    const { detector } = plan.system;
    this.seedKey = hashSeed(schedule.seed);
    this.watcher = options.watcher;
    this.nodes = plan.nodes.map((planned) => new SimNode(planned, this));
    for (const { node, nth, value } of schedule.draws ?? []) {
      const drawer = this.nodeById(node);
      if (drawer) (drawer.pinnedDraws ??= new Map()).set(nth, value);
    }
    this.ties = new Ties(schedule);
    this.bus = new Bus(plan, schedule, this.seedKey, this.queue, this.ties, this.watcher);
    this.detector = detector && new Detector(this, this.bus, detector.delay);
    for (const node of this.nodes) {
      const { startAt = 0 } = node.planned.spec;
      // What arrives just as a late joiner starts may come too early, unless it is workload.
      const rank = startAt ? this.rankFromOutside(node, startAt) : this.ties.rankOfStart(node.planned.key);
      this.queue.push(new Entry('start', node, undefined), startAt, rank);
    }
    this.workloadTimes = plan.workloadRanges.map(({ at }, index) =>
      clamp(at, schedule.workloadTimes?.[index] ?? within(at, unit(mix(mix(this.seedKey, WORKLOAD_KEY), index)))),
    );
    let ranged = 0;
    for (const { at, to, event } of plan.workload)
      this.give(to, event, typeof at === 'number' ? at : this.workloadTimes[ranged++]);
    this.chosen = plan.generated.length > 0 || schedule.workloadEvents ? new ChosenEvents(this) : undefined;
  }

  nodeById(id: string): SimNode | undefined {
    const planned = this.plan.byId.get(id);
    return planned && this.nodes[planned.index];
  }

  /** The run's device of a class, which is made when it is first needed. */
  device<D extends Device>(type: DeviceClass<D>): D {
    if (!this.devices.has(type.id)) this.devices.set(type.id, new type(this));
    return this.devices.get(type.id) as D;
  }

  /** Queues an event from outside. Those for one node keep their order. */
  give(to: string, event: NodeEvent, at: number): void {
    const node = this.nodeById(to)!;
    this.queue.push(new Entry('workload', node, copyInput(event)), at, this.rankFromOutside(node, at));
  }

  /** The ranks of what comes to one node at one instant never fall. They may rise, to let other things in between. */
  private rankFromOutside(node: SimNode, at: number): number {
    const lane = node.planned.key + LANES.workload;
    if (this.ties.rank(lane, at) === 0) return 0;
    const instant = mix(lane, at | 0);
    const last = (this.lastRanks ??= new Map<number, number>()).get(instant) ?? 0;
    const rank = Math.max(last, this.ties.rank(last === 0 ? lane : mix(lane, this.given++), at));
    this.lastRanks.set(instant, rank);
    return rank;
  }

  /** Lets go of whatever its nodes have left outside it. */
  close(): void {
    for (const { life } of this.nodes) life?.end();
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
  }

  /** Ends the run, unless it has ended. */
  end(ending: Ending): void {
    this.ending ??= ending.kind === 'violation' && this.unreal ? impossible(this.unreal, ending.violation) : ending;
  }
}
