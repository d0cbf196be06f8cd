// Completes a draft in rounds of runs: first on stand-ins, to learn what it needs, and then as it will be written.

import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isInputError } from '../base/errors.ts';
import { isInPackage } from '../base/packages.ts';
import type { Project } from '../modules/loader/project.ts';
import { OF_PAGES } from '../platform/not-a-page.ts';
import { SCENARIO_FILE } from '../run/scenario/load.ts';
import type { CheckOptions } from '../search/report/options.ts';
import type { Draft } from './draft.ts';
import { addNodes } from './exports.ts';
import { Hints } from './hints.ts';
import { learnFrom, meet, readChart, replaceFailing } from './learn.ts';
import { type Failure, Probe } from './probe.ts';
import { retreat } from './retreat.ts';
import { isFreeName, scenarioText } from './text.ts';

/** The runs of one round. The last has those of `assertScenario`. Only modules that are slow to load meet the times. */
const ROUND = { runs: 100, timeMs: 4000 };
const LAST_ROUND = { runs: 1000, timeMs: 10_000 };
const RUNS_NEAR_A_FAILURE = 30;
const MOST_ROUNDS_OF_LEARNING = 15;
const MOST_RETREATS = 80;

export class Rounds {
  /** The keys of the failures that need no guess, and of those that have been run on stand-ins. */
  private readonly bugs = new Set<string>();
  private readonly visited = new Set<string>();

  constructor(
    private readonly draft: Draft,
    private readonly project: Project,
    private readonly onRound: () => void,
  ) {}

  /** Completes the draft. Returns how many runs its last check had, if there was no time for all. */
  async finish(): Promise<number | undefined> {
    const { draft } = this;
    await addNodes(draft, () => this.look());
    for (const node of draft.nodes) readChart(draft, node);
    draft.guessAgain();
    await this.findEventsOfBoth(await this.learn());
    await this.setFlags();
    const last = await this.verify().catch((error: unknown) => {
      if (!isInputError(error)) throw error;
      draft.obstacle = error.message;
    });
    if (!draft.obstacle) await this.importIfPlain();
    const runs = last?.result?.runs;
    return draft.obstacle || runs === LAST_ROUND.runs ? undefined : runs;
  }

  private probe(isLearning: boolean, options: CheckOptions): Promise<Probe> {
    this.onRound();
    return new Probe(this.draft, isLearning).check(this.project, options);
  }

  /** Loads the module, in a page and among servers if it turns out to need them. */
  private async look(): Promise<Probe> {
    const { draft, project } = this;
    const probe = await this.probe(true, { ...ROUND, runs: 1 });
    const files = [...project.ownFiles].filter(([file]) => SCENARIO_FILE.test(file));
    const namesPage = files.some(([, { globals }]) =>
      globals.some((name) => name !== 'self' && OF_PAGES.includes(name)),
    );
    const needs = [
      ...probe.failures.flatMap(({ need }) => need ?? []),
      ...(namesPage ? [{ kind: 'page' } as const] : []),
    ];
    draft.hints = new Hints(
      [...new Set([draft.module, ...files.map(([file]) => file)])].map((it) => readFileSync(it, 'utf8')),
    );
    draft.needsSetting = draft.hints.needsSetting(project.settings.env);
    draft.guessAgain();
    return needs.filter((need) => meet(draft, need)).length > 0 ? this.look() : probe;
  }

  /** Runs the draft on stand-ins until a round shows nothing new. */
  private async learn(near?: Pick<CheckOptions, 'from' | 'runs'>): Promise<Probe> {
    const { draft } = this;
    for (let round = 1; ; round++) {
      const before = scenarioText(draft);
      const probe = await this.probe(true, { ...ROUND, seed: round, ...near });
      learnFrom(draft, probe);
      if (scenarioText(draft) === before || round === MOST_ROUNDS_OF_LEARNING) return probe;
    }
  }

  /**
   * A machine may raise an event that a user sends too, as when it tries a request again. That shows in a state which
   * waits for the event, and to which the machine never sends it.
   */
  private async findEventsOfBoth(first: Probe): Promise<void> {
    let last = first;
    for (const node of this.draft.nodes) {
      for (const [type, event] of node.events) {
        const { sender } = event;
        if (sender === 'user' || !last.awaitsInVain(node, type)) continue;
        event.sender = 'both';
        const { sentWithin, sentByOthers } = last.sentWithin.has(event) ? last : await this.probe(true, ROUND);
        if (sentWithin.has(event) && !sentByOthers.has(event)) last = await this.learn();
        else event.sender = sender;
      }
    }
  }

  /** An input is the same in every run, so its flags are set the way in which more transitions are taken. */
  private async setFlags(): Promise<void> {
    const { draft } = this;
    const set = (flag: boolean): string => {
      for (const { input, source } of draft.nodes)
        for (const fixed of [input, ...(source.call?.args ?? [])]) fixed.flag = flag;
      draft.guessAgain();
      return scenarioText(draft);
    };
    if (set(true) === set(false)) return;
    const { transitionsTaken } = await this.probe(false, ROUND);
    set(true);
    if ((await this.probe(false, ROUND)).transitionsTaken <= transitionsTaken) set(false);
  }

  /** Checks the draft as it will be written, and takes back what raises an alarm in doubt, or is never exercised. */
  private async verify(): Promise<Probe> {
    const { draft } = this;
    let options = ROUND;
    for (let retreats = 0; ; retreats++) {
      const probe = await this.probe(false, options);
      const isNeedy = probe.failures.filter(({ need }) => need && meet(draft, need)).length > 0;
      const isNews =
        [...probe.sentWithin].some(({ sender }) => sender === 'user') || (!draft.faults && probe.hasPromises);
      if (retreats === MOST_RETREATS) draft.obstacle = probe.failures[0]?.text;
      else if (isNeedy || isNews || replaceFailing(probe)) {
        learnFrom(draft, probe);
        await this.learn();
        options = ROUND;
      } else if ((await this.learnNear(probe.failures)) || (await retreat(draft, probe, this.bugs))) options = ROUND;
      else if (options === ROUND) options = LAST_ROUND;
      else if (!this.dropUnused(probe)) return probe;
      if (draft.obstacle || retreats === MOST_RETREATS) return probe;
    }
  }

  /** A run may fail because it has gone further than any on stand-ins. Returns whether going there teaches anything. */
  private async learnNear(failures: readonly Failure[]): Promise<boolean> {
    const before = scenarioText(this.draft);
    for (const { key, schedule } of failures) {
      if (this.visited.has(key)) continue;
      this.visited.add(key);
      await this.learn({ from: { ...schedule, draws: undefined }, runs: RUNS_NEAR_A_FAILURE });
      if (scenarioText(this.draft) !== before) return true;
    }
    return false;
  }

  /** What is declared and never comes into play would make a check inconclusive. Returns whether there was any. */
  private dropUnused({ result, taken, runs }: Probe): boolean {
    const { draft } = this;
    const before = scenarioText(draft);
    draft.faults &&= draft.faults.filter((kind) => result!.faults[kind]);
    for (const server of draft.servers) server.isUnused ||= !runs.some(({ servers }) => servers.has(server));
    for (const event of draft.nodes.flatMap(({ events }) => [...events.values()]))
      event.isRefused ||= !taken.has(event);
    return scenarioText(draft) !== before;
  }

  /** An import is shorter and faster than `fromModule`, but the test runner then loads the module too, outside any node. */
  private async importIfPlain(): Promise<void> {
    const { draft, project } = this;
    const isPlain = [...project.ownFiles].every(
      ([file, { isModule, requests }]) =>
        /\.m?[jt]s$/.test(file) &&
        (isModule || requests.length === 0) &&
        requests.every(({ specifier }) => /^(\.|xstate\b)/.test(specifier) || isBuiltin(specifier)),
    );
    const isNamed = draft.nodes.every(({ source }) => !source.isActor && isFreeName(source.path[0]));
    if (draft.isPage || isInPackage(draft.module) || !project.ownFiles.get(draft.module)?.isModule) return;
    if (!isPlain || !isNamed) return;
    draft.isImported = true;
    const probe = await this.probe(false, ROUND).catch((error: unknown) => {
      if (!isInputError(error)) throw error;
    });
    draft.isImported = !!probe && !probe.effect && probe.failures.every(({ key }) => this.bugs.has(key));
  }
}
