import { Connections } from '../../devices/connections/connections.ts';
import { Disks } from '../../devices/disk/disks.ts';
import { waitsForNobody } from '../../devices/services/service.ts';
import type { AskedNames } from '../../checks/child-view.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { mayStrikeMessage } from '../../faults/scope.ts';
import type { Coverage } from '../../model/coverage.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Outline } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import { isServer } from '../../model/site.ts';
import type { Isolation } from '../../modules/isolation.ts';
import {
  addAsked,
  addExisting,
  addNames,
  addNodeOutline,
  addOutline,
  keyOf,
  keyOfEvent,
  type NameList,
  namesInSettings,
  type UnusedSort,
} from '../../run/names.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { SimNode } from '../../world/node.ts';
import type { Log } from './log.ts';
import { LoggedRun } from './logged-run.ts';
import type { Tally } from './tally.ts';

/** Whether a pass would rest on a server's having been reached: it waits for that, and a property or a fault is about it. */
function isMissed({ life, planned, hasListened, isLookedAt }: SimNode, { kinds, system }: Plan): boolean {
  if (life && !hasListened && (planned.site!.kind === 'program' || waitsForNobody(life))) return false;
  const strikesRequests = kinds.some((kind) => /^a (message|promise)$/.test(kindNamed(kind).strikes));
  return isLookedAt || strikesRequests || Object.keys(system.mocks ?? {}).length > 0;
}

/** Keeps track, for the runs of one thread, of whether what a scenario declares and names ever comes into play. */
export class Usage {
  private readonly known: NameList = { met: {}, existing: {} };
  /** Not by hash, which machines share if they differ only in their tags or their children. */
  private readonly outlines = new WeakSet<Outline>();
  private readonly nodeOutlines = new WeakSet<Outline>();
  private chartsCovered = 0;
  private readonly struck = new Set<FaultKind>();
  /** The names in each plan's settings that no run has met yet. */
  private readonly unmet = new WeakMap<Plan, ReturnType<typeof namesInSettings>>();
  /** The last plan of which there was nothing more to learn. */
  private exhausted: Plan | undefined = undefined;
  private hasNews = false;
  /** The names that properties have asked about: all that were strays, and for a child's, whether one was found. */
  private readonly strays = new Set<string>();
  private readonly children = new Map<string, boolean>();

  /** The services and mocks that some run has come to. */
  private readonly used = new Set<string>();

  /** Notes which services a run has reached, which mocks its nodes have imported, and where no pause could strike. */
  noteUsed(sim: Simulation, isolation: Isolation): void {
    const { nodes, plan } = sim;
    const mark = (sort: UnusedSort, name: string, isUsed: () => boolean): void => {
      if (this.used.has(sort + name)) return;
      const key = keyOf({ sort, name, user: '' });
      const was = this.known.met[key];
      if ((this.known.met[key] = isUsed())) this.used.add(sort + name);
      this.hasNews ||= was !== this.known.met[key];
    };
    for (const node of nodes) {
      if (isServer(node.planned.site) && (node.isReached || isMissed(node, plan)))
        mark('service', node.id, () => node.isReached);
    }
    if (sim.devices.has(Connections.id))
      for (const [id, hasAccepted] of sim.device(Connections).listeners.tried) mark('listener', id, () => hasAccepted);
    if (plan.faults.pause && sim.devices.has(Disks.id))
      for (const id of sim.device(Disks).unpaused()) mark('pause', id, () => false);
    for (const key in plan.system.mocks) mark('mock', key, () => isolation.mocksUsed.includes(key));
  }

  meet(plan: Plan): void {
    const { nodes, generated } = plan;
    for (const { to, sources } of generated)
      for (const type of sources.keys()) this.noteEvent(keyOfEvent(plan, to, type), false);
    for (const { chart } of nodes) {
      if (this.nodeOutlines.has(chart)) continue;
      this.nodeOutlines.add(chart);
      addNodeOutline(this.known, chart);
      this.learn(chart);
      this.hasNews = true;
    }
  }

  private noteEvent(key: string, isTaken: boolean): void {
    const was = this.known.met[key];
    this.hasNews ||= was !== (was || isTaken);
    this.known.met[key] ||= isTaken;
  }

  private learn(outline: Outline): void {
    if (this.outlines.has(outline)) return;
    this.outlines.add(outline);
    addOutline(this.known, outline);
    for (const below of outline.descendants) this.learn(below.outline);
    this.hasNews = true;
  }

  private isNew({ strays, children }: AskedNames): boolean {
    const before = this.strays.size;
    for (const stray of strays) this.strays.add(stray);
    let isNew = this.strays.size > before;
    for (const [name, found] of children) {
      const known = this.children.get(name);
      if (known === true || known === found) continue;
      this.children.set(name, found);
      isNew = true;
    }
    return isNew;
  }

  note(sim: Simulation, log: Log, coverage: Coverage, tally: Tally): void {
    const { plan, faultLog, injector, judge } = sim;
    const { known, struck } = this;
    if (coverage.charts.size > this.chartsCovered)
      for (const { outline } of coverage.charts.values()) this.learn(outline);
    this.chartsCovered = coverage.charts.size;
    for (const outline of judge.asked.outlines) this.learn(outline);
    if (this.isNew(judge.asked)) {
      addAsked(known, judge.asked);
      this.hasNews = true;
    }
    for (const { chosen } of sim.chosen?.taken ?? [])
      this.noteEvent(keyOfEvent(plan, chosen.to, chosen.event!.type), true);
    if (plan === this.exhausted) return;
    for (const { fault } of faultLog.strikes) struck.add(fault.kind);
    const unmet = this.unmet.get(plan) ?? namesInSettings(plan);
    if (unmet.length === 0 && plan.kinds.every((kind) => struck.has(kind))) return void (this.exhausted = plan);

    for (const [{ kind }, reason] of injector.admission.refusals) tally.refusals[kind] ??= reason;
    const run = new LoggedRun(log, plan);
    const messages = Array.from({ length: log.messages }, (_, m) => m).filter((m) => log.messageNth[m] > 0);
    const promises = [...log.promises.values()].flat();
    addExisting(
      known,
      'message type',
      messages.map((m) => log.messageType[m]),
    );
    addExisting(
      known,
      'promise actor',
      promises.flatMap(({ names }) => names),
    );
    const isInWindow = (step: number): boolean => step >= run.windowStart && step < run.windowEnd;
    const isMet = ({ sort, name, kind }: (typeof unmet)[number]): boolean => {
      const { nodes } = (kind && plan.faults[kind]) ?? {};
      if (sort === 'message type') {
        const scope = { nodes, types: [name] };
        return messages.some((m) => isInWindow(log.messageStep[m]) && mayStrikeMessage(scope, run.nameMessage(m)));
      }
      const scope = { nodes, actors: [name], max: 1 };
      return [...log.promises.keys()].some(
        (step) => (!kind || isInWindow(step)) && run.promisesOf(step, scope).length > 0,
      );
    };
    this.unmet.set(
      plan,
      unmet.filter((used) => !(known.met[keyOf(used)] ||= isMet(used))),
    );
    this.hasNews = true;
  }

  /** Adds what it knows to a tally, if any of that may be new. */
  report(tally: Tally): void {
    if (this.hasNews) addNames(tally.names, this.known);
    this.hasNews = false;
  }
}
