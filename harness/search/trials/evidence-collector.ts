import { Chart } from '../../actors/chart/chart.ts';
import { traced } from '../../base/plain.ts';
import { high, low } from '../../base/range.ts';
import { brief } from '../../base/text.ts';
import type { Coverage } from '../../model/coverage.ts';
import type { Arrival, ArrivalWatcher, State } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Generated } from '../../model/workload.ts';
import { outside } from '../../platform/in-scope.ts';
import { keyOfEvent } from '../../run/names.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { Log } from './log.ts';
import { type Chance, CHANCES, errorKey, type Evidence, type Fact } from './evidence.ts';
import { type Layout, layoutOf } from './layout.ts';

const ERROR_WIDTH = 160;

let collectors = 0;

/** Gathers the evidence of the runs of one thread. An arrival that it has heard of costs one comparison. */
export class EvidenceCollector implements ArrivalWatcher {
  private readonly id = ++collectors;
  private readonly layouts: Record<string, Layout> = {};
  private readonly facts = new Set<string>();
  private readonly errors: Record<string, string> = {};
  /** For each entry of a workload: the index of the best chance that it has had in each state. */
  private readonly chances = new WeakMap<Generated, WeakMap<State, number>>();
  private hasNews = false;

  private add(fact: Fact): void {
    this.hasNews = this.facts.size < this.facts.add(JSON.stringify(fact)).size || this.hasNews;
  }

  meet(plan: Plan, hasParameters: boolean): void {
    const { nodes, generated, byId, faults } = plan;
    for (const [chart, name] of new Map(nodes.toReversed().map(({ chart, id }) => [chart.hash, id])))
      this.add({ is: 'node', chart, name });
    for (const { to, sources } of generated)
      for (const type of sources.keys())
        this.add({ is: 'listed', chart: byId.get(to)!.chart.hash, type, key: keyOfEvent(plan, to, type) });
    if (hasParameters) this.add({ is: 'has parameters' });
    if (faults.reject?.max) this.add({ is: 'reject', actors: faults.reject.actors });
    if (faults.stall?.max) this.add({ is: 'stall', actors: faults.stall.actors, by: high(faults.stall.by) });
  }

  given(arrival: Arrival, event: object, isAfterFault: boolean): void {
    if (arrival.heardBy !== this.id) this.hear(arrival);
    if (!arrival.isFailure) return;
    const key = errorKey(arrival.before.chart.hash, arrival.type!, isAfterFault);
    if (key in this.errors) return;
    const text = outside(() => brief(traced((event as { error: unknown }).error), ERROR_WIDTH));
    this.errors[key] = text.replace(/\s+/g, ' ');
    this.hasNews = true;
  }

  private hear(arrival: Arrival): void {
    const { type, before, after } = arrival;
    const { chart, paths } = before;
    arrival.heardBy = this.id;
    if (type === undefined) return;
    for (const path of ['', ...paths]) this.add({ is: 'came', chart: chart.hash, type, path });
    for (const path of paths) if (!after.paths.includes(path)) this.add({ is: 'left', chart: chart.hash, type, path });
  }

  /** Notes, for each state that a run's node was in between two steps, what kept its workload from sending more. */
  noteChances({ plan, chosen }: Simulation, { steps, stepNode, stepAt, stepAfter }: Log): void {
    for (const generated of plan.generated) {
      const { index } = plan.byId.get(generated.to)!;
      const sent = chosen!.taken.filter(({ slot }) => slot.generated === generated).map(({ step }) => step!);
      const usedUpAt = sent.length < generated.max ? Infinity : Math.max(...sent);
      for (let step = steps - 1, until = Infinity; step >= 0; step--) {
        if (stepNode[step] !== index) continue;
        const isInRange = stepAt[step] <= high(generated.at) && until >= low(generated.at);
        const chance = step >= usedUpAt ? 'max was used up' : isInRange ? 'it could' : 'it was outside at';
        const state = stepAfter[step];
        if (state) this.noteChance(generated, state, chance);
        until = stepAt[step];
      }
    }
  }

  private noteChance(generated: Generated, state: State, is: Chance): void {
    if (!this.chances.has(generated)) this.chances.set(generated, new WeakMap());
    const best = this.chances.get(generated)!;
    if (best.get(state)! >= CHANCES.indexOf(is)) return;
    best.set(state, CHANCES.indexOf(is));
    for (const type of generated.sources.keys())
      for (const path of state.handles(type) ? ['', ...state.paths] : [])
        this.add({ is, chart: state.chart.hash, type, path });
  }

  /** All that it knows, if any of that is new. */
  take({ charts }: Coverage): Evidence | undefined {
    for (const [hash, { outline }] of charts) {
      if (!(outline instanceof Chart) || this.layouts[hash]) continue;
      this.layouts[hash] = layoutOf(outline);
      this.hasNews = true;
      for (const { outline: child, names } of outline.descendants.filter(({ outline }) => outline.isMachine))
        if (names.length > 0) this.add({ is: 'child', chart: child.hash, name: names[0] });
    }
    if (!this.hasNews) return undefined;
    this.hasNews = false;
    return { layouts: { ...this.layouts }, facts: [...this.facts], errors: { ...this.errors } };
  }
}
