// Checks a draft, and watches what its machines do. The search goes on past a run that fails.

import type { AnyActor, AnyActorLogic, AnyEventObject, AnyStateMachine, InspectionEvent } from 'xstate';
import { parentOf } from '../actors/chart/actor-adapter.ts';
import type { Chart } from '../actors/chart/chart.ts';
import { isMachine } from '../actors/chart/validate.ts';
import { createMachine } from '../actors/chart/xstate.ts';
import { Engines } from '../actors/engines.ts';
import { isInputError, messageOf, type Need, UnmetNeed } from '../base/errors.ts';
import type { Host } from '../model/host.ts';
import type { Packet } from '../model/packet.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Engine, Origin, Process } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import { NO_THROW, type Violation } from '../model/violation.ts';
import { Bench } from '../modules/bench/bench.ts';
import type { Project } from '../modules/loader/project.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { running } from '../platform/scope.ts';
import { scheduleAsRun } from '../run/result.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { Simulation } from '../run/simulation.ts';
import { Watchdog } from '../run/watchdog.ts';
import type { Work } from '../run/work.ts';
import { checkBy } from '../search/check.ts';
import type { CheckOptions } from '../search/report/options.ts';
import type { CheckResult } from '../search/report/result.ts';
import { Trials } from '../search/trials/trials.ts';
import type { Incarnation } from '../world/incarnation.ts';
import type { SimPromise } from '../world/promise.ts';
import { keyOf } from './chart.ts';
import { type Draft, type DraftEvent, type DraftNode, type Server, Unknown } from './draft.ts';
import { CAUTION, EMPTY, Guesser, isSample } from './guess.ts';
import { noteKept, type Primitive, type Shape, standIn } from './shape.ts';
import { scenarioText } from './text.ts';

/** A named actor or action of one of a node's machines. */
export interface Part {
  readonly node: DraftNode;
  /** The `keyOf` that machine. */
  readonly owner: string;
  readonly kind: 'actors' | 'actions';
  readonly name: string;
}

/** What one run has shown. */
class Observed {
  /** The guesses that it has rested on, in order. */
  readonly used: Unknown[] = [];
  /** The servers that it has spoken to. */
  readonly servers = new Set<Server>();
  readonly promises = new Map<SimPromise, Part | undefined>();
  lastEvent: DraftEvent | undefined = undefined;
  /** What was last set off, and in which step. */
  acting: { readonly part: Part | undefined; readonly step: number } | undefined = undefined;
  /** The errors with which children other than machines have ended. */
  readonly childErrors = new Set<unknown>();
}

export interface Failure {
  readonly text: string;
  readonly error: unknown;
  /** The same for the runs that fail in the same way. */
  readonly key: string;
  /** Undefined for a mistake. */
  readonly kind: Violation['kind'] | undefined;
  readonly need: Need | undefined;
  readonly node: DraftNode | undefined;
  /** The part whose code was running. */
  readonly part: Part | undefined;
  /** Whether a child has failed, and its machine has no transition for that. */
  readonly isUnhandled: boolean;
  readonly schedule: Schedule;
  readonly observed: Observed;
}

/** In an answer, this field stands for a stand-in. */
const STAND_IN = 'statequake.standIn';

/** A request's method, and its path as far as that holds no id and no guess. */
function routeOf(method: string, url: string): string {
  const parts = new URL(url).pathname.split('/');
  const end = parts.findIndex((part) => /^(?!v\d+$).*\d/.test(part) || isSample(part.replace('%40', '@')));
  return `${method} ${(end < 0 ? parts : [...parts.slice(0, end), '']).join('/')}`;
}

export class Probe {
  readonly failures: Failure[] = [];
  readonly runs: Observed[] = [];
  /** The machine that each node was given, and the `keyOf` each machine that was started as a child. */
  readonly machines = new Map<DraftNode, AnyStateMachine>();
  readonly children = new Set<string>();
  readonly taken = new Set<DraftEvent>();
  /** The events that a node has had other than from the workload, and those of them that another actor has sent. */
  readonly sentWithin = new Set<DraftEvent>();
  readonly sentByOthers = new Set<DraftEvent>();
  /** For a draft that is only there to look: what it has found. */
  found: unknown = undefined;
  result: CheckResult | undefined = undefined;
  /** In words: what its modules did as the scenario's file imported them, if anything. */
  effect: string | undefined = undefined;
  private runner: Runner | undefined = undefined;
  /** Whether its runs start from one that has failed. */
  private isThorough = false;
  private observed = new Observed();
  private readonly unknowns: readonly Unknown[];
  private readonly charts = new Map<DraftNode, Chart>();
  private readonly keys = new WeakMap<object, string>();

  /** With `isLearning`, stand-ins take the place of the guesses. */
  constructor(
    private readonly draft: Draft,
    private readonly isLearning: boolean,
  ) {
    this.unknowns = draft.unknowns;
  }

  async check(project: Project, options: CheckOptions): Promise<this> {
    this.isThorough = options.from !== undefined;
    const probe = {
      look: (found: unknown) => ((this.found = found), createMachine({})),
      standIn: (index: number) => {
        const unknown = this.unknowns[index];
        return this.standInFor(unknown, unknown === this.draft.error ? new Error('It failed.') : undefined);
      },
      answer: (id: string, { method, url }: Request) => {
        const route = routeOf(method, url);
        const { answers } = this.serverNamed(id)!;
        if (!answers.has(route))
          answers.set(route, new Unknown('data', (guesser, shape) => guesser.guess(shape, EMPTY)));
        return answers.get(route)!.withdrawal ? Response.error() : Response.json({ [STAND_IN]: [id, route] });
      },
    };
    const bench = await Bench.load(project.withDraft(scenarioText(this.draft, this.isLearning), { probe }), true);
    this.effect = bench.effect;
    const runner = Object.assign(new Runner(bench.exports.default as AnyScenario), {
      engines: new WatchedEngines(this),
      watchdog: new PatientWatchdog(this),
    });
    this.runner = runner;
    // Runs on stand-ins are not worth confirming.
    const trialsOn = (engine: Engine): Trials => new Trials(runner, engine, this.isLearning ? NO_THROW : undefined);
    const { parse } = JSON;
    // Every client reads an answer with this.
    JSON.parse = (...args): unknown => this.revived(parse(...args));
    this.result = await checkBy(runner.scenario, options, trialsOn).finally(() => (JSON.parse = parse));
    return this;
  }

  get hasPromises(): boolean {
    return this.runs.some(({ promises }) => promises.size > 0);
  }

  get transitionsTaken(): number {
    return Object.values(this.result!.coverage).flatMap(({ transitions }) => Object.values(transitions).filter(Boolean))
      .length;
  }

  /** Whether a failure also comes about in its run without the faults. */
  async needsNoFault({ schedule, key }: Failure): Promise<boolean> {
    const known = this.failures.length;
    await withVirtualGlobals(() => this.runner!.execute({ ...schedule, faults: [] }, { engine: 'tables' }));
    return this.failures.splice(known).some((failure) => failure.key === key);
  }

  /** Whether some state that runs have been in has transitions for an event, and has taken none of them. */
  awaitsInVain(node: DraftNode, type: string): boolean {
    const chart = this.charts.get(node);
    const { states, transitions } = this.result!.coverage[chart?.hash ?? ''] ?? {};
    const all = [...(chart?.transitions.values() ?? [])].filter(({ event }) => event === type);
    const isTakenIn = (source: string): boolean => all.some((it) => it.source === source && transitions[it.name]);
    return all.some(({ source }) => (source === '' || states[source]) && !isTakenIn(source));
  }

  private serverNamed(id: string): Server | undefined {
    return this.draft.servers.find((server) => server.id === id);
  }

  private standInFor({ shape, guess, isOptional }: Unknown, base?: object): unknown {
    const { hints } = this.draft;
    const sampleOf = ({ name }: Shape): Primitive => new Guesser(hints, CAUTION.none).sampleByName(name);
    const { isThorough } = this;
    const offered = isThorough || !isOptional ? hints.keysRead : [];
    return standIn(shape, guess, { offered, isThorough, sampleOf }, base);
  }

  private revived(data: unknown): unknown {
    if (!running.scope?.host || !Object.hasOwn(Object(data) as object, STAND_IN)) return data;
    const [id, route] = Reflect.get(data as object, STAND_IN) as string[];
    return this.standInFor(this.serverNamed(id)!.answers.get(route)!);
  }

  begin(sim: Simulation): void {
    this.observed = new Observed();
    // A mistake would end the whole check.
    sim.end = (ending) => {
      if (ending.kind !== 'mistake') return Simulation.prototype.end.call(sim, ending);
      const { error } = ending;
      const facts = { detail: messageOf(error), at: sim.now, node: sim.acting?.id, error };
      sim.ending ??= { kind: 'violation', violation: { kind: 'error', property: NO_THROW, ...facts } };
    };
  }

  /** Takes note of a run that is over, and lets it pass. */
  end(sim: Simulation): void {
    const { observed } = this;
    this.runs.push(observed);
    if (!sim.violation) return;
    const { kind, detail: text, node: id, error } = sim.violation;
    const { part, step } = observed.acting ?? {};
    const isMistake = Boolean(isInputError(error));
    const place = error instanceof Error && !isMistake ? /^ +at .*/m.exec(error.stack ?? '') : undefined;
    this.failures.push({
      text,
      error,
      key: `${text.replace(/\d[\d,.]*/g, '').replace(/^It is false.*?: /, '')} ${place?.[0]}`,
      kind: isMistake ? undefined : kind,
      need: error instanceof UnmetNeed ? error.need : undefined,
      node: this.draft.nodes.find((node) => node.id === id),
      part: step === sim.steps ? part : undefined,
      isUnhandled: observed.childErrors.has(error),
      schedule: scheduleAsRun(sim),
      observed,
    });
    sim.ending = { kind: 'silence' };
  }

  private partOf(node: DraftNode, owner: AnyActor | undefined, kind: Part['kind'], name: unknown): Part | undefined {
    const machine: unknown = owner?.logic;
    if (!isMachine(machine) || typeof name !== 'string' || !Object.hasOwn(machine.implementations[kind], name))
      return undefined;
    return { node, owner: this.keyOf(machine), kind, name };
  }

  private keyOf(machine: AnyStateMachine): string {
    if (!this.keys.has(machine)) this.keys.set(machine, keyOf(machine));
    return this.keys.get(machine)!;
  }

  /** Makes the process of one life of a node, and watches it if it is one of the module's. */
  watched(
    logic: AnyActorLogic,
    life: Incarnation,
    origin: () => Origin,
    create: (origin: () => Origin, inspect?: (event: InspectionEvent) => void) => Process,
  ): Process {
    const node = this.draft.nodes.find(({ id }) => id === life.id);
    if (!node?.machine) return create(origin);
    this.machines.set(node, logic as AnyStateMachine);
    this.watchHost(node, life);
    const { observed, isLearning } = this;
    const { used } = observed;
    used.push(...[...(node.source.call?.args ?? []), node.input].filter(({ shape }) => !shape.isBlank));
    /** The event of the workload that is being handled, and whether it has led to a transition. */
    let offer: { readonly event: AnyEventObject; isTaken: boolean } | undefined;
    const offered = new WeakSet<object>();
    const contexts = new WeakMap<object, unknown>();

    const inspect = (seen: InspectionEvent): void => {
      const actor = seen.actorRef as AnyActor;
      if (life.run.ending) return;
      if (seen.type === '@xstate.actor') {
        const part = this.partOf(node, parentOf(actor), 'actors', actor.src);
        const stub = node.stubs.find(({ kind, name }) => kind === 'actors' && name === part?.name);
        if (stub?.result && !stub.result.withdrawal) used.push(stub.result);
        if (actor.id !== life.id && isMachine(actor.logic)) this.children.add(this.keyOf(actor.logic));
        observed.acting = { part, step: life.run.steps };
      } else if (seen.type === '@xstate.action') {
        const part = this.partOf(node, actor, 'actions', seen.action.type);
        if (part) observed.acting = { part, step: life.run.steps };
      } else if (seen.type === '@xstate.event') {
        const isRejection = observed.promises.size > 0 && !isMachine((seen.sourceRef as AnyActor | undefined)?.logic);
        if (isRejection && seen.event.type.startsWith('xstate.error.actor.'))
          observed.childErrors.add(seen.event.error);
        const event = seen.sourceRef && seen.sourceRef !== actor && node.events.get(seen.event.type);
        if (event && actor === process.self && !offered.has(seen.event)) this.sentByOthers.add(event);
      } else if (seen.type === '@xstate.microstep' && actor === process.self) {
        const event = node.events.get(seen.event.type);
        if (seen.event === offer?.event) offer.isTaken ||= seen._transitions.length > 0;
        else if (event && !offered.has(seen.event)) this.sentWithin.add(event);
      } else if (seen.type === '@xstate.snapshot' && isLearning) {
        const { context } = seen.snapshot as { context?: unknown };
        noteKept(context, contexts.get(actor));
        contexts.set(actor, context);
      }
    };

    const input = (): Origin => ({ input: this.standInFor(node.input) });
    const process = create(isLearning ? input : origin, inspect);
    this.charts.set(node, process.outline as Chart);
    const deliver = process.deliver.bind(process);
    process.deliver = (given, from, ...rest) => {
      const listed = life.step?.kind === 'workload' && node.events.get(given.type);
      if (!listed) return deliver(given, from, ...rest);
      const event = isLearning ? (this.standInFor(listed.payload, { type: given.type }) as AnyEventObject) : given;
      const place =
        !listed.payload.shape.isBlank || listed.sender === 'both' ? used.push(listed.payload) - 1 : Infinity;
      offer = { event, isTaken: false };
      offered.add(event);
      deliver(event, from, ...rest);
      if (offer.isTaken || life.run.ending) this.taken.add((observed.lastEvent = listed));
      else used.splice(place, 1);
      offer = undefined;
    };
    return process;
  }

  private watchHost(node: DraftNode, life: Incarnation): void {
    const { draft, observed } = this;
    const { prototype } = life.constructor as { prototype: Incarnation };
    const timers: number[] = [];
    life.setTimer = (delay, alarm) => {
      // Only the first few of a growing series count, or longer runs would ask for longer runs still.
      if (!alarm.delayed && !timers.includes(delay)) timers.push(delay);
      const name = alarm.delayed ? alarm.event.type : `timer ${timers.indexOf(delay) < 3 && delay}`;
      if (name !== 'timer false' && !draft.delays.has(name) && delay > 10) draft.delays.set(name, delay);
      return prototype.setTimer.call(life, delay, alarm);
    };
    life.promiseStarts = (receiver, names) => {
      const promise = prototype.promiseStarts.call(life, receiver, names);
      const actor = typeof receiver === 'function' ? undefined : (receiver as AnyActor);
      observed.promises.set(promise, actor && this.partOf(node, parentOf(actor), 'actors', actor.src));
      return promise;
    };
    life.transmit = (to, packet) => {
      const server = this.serverNamed(to.id);
      const { method, url } = packet as { method?: string; url?: string };
      if (server) {
        const answer = method && url ? server.answers.get(routeOf(method, url)) : undefined;
        observed.servers.add(server);
        if ((packet as Packet).packet === 'open') server.hasSockets = true;
        observed.used.push(...(answer ? [answer] : server.answers.values()));
      }
      return prototype.transmit.call(life, to, packet);
    };
    Object.defineProperty(life, 'mayExit', { value: true });
    life.exit = () => {
      node.hasExited = true;
      prototype.exit.call(life);
    };
    life.fail = (error) => {
      const part = observed.promises.get(running.actor as SimPromise);
      if (part && !life.run.ending) observed.acting = { part, step: life.run.steps };
      prototype.fail.call(life, error);
    };
  }
}

class WatchedEngines extends Engines {
  constructor(private readonly probe: Probe) {
    super();
  }

  override createProcess(
    node: PlannedNode,
    logic: AnyActorLogic,
    host: Host,
    origin: () => Origin,
    _: Engine,
  ): Process {
    return this.probe.watched(logic, host as Incarnation, origin, (given, inspect) =>
      super.createProcess(node, logic, host, given, 'xstate', inspect),
    );
  }
}

class PatientWatchdog extends Watchdog {
  constructor(private readonly probe: Probe) {
    super();
  }

  override *driveAndClose(sim: Simulation, isThere?: () => boolean): Work<void> {
    this.probe.begin(sim);
    yield* super.driveAndClose(sim, isThere);
    this.probe.end(sim);
  }
}
