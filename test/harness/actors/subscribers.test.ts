import { defineScenario, observer, run, safety } from 'statequake';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Actor } from 'xstate';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { lease } from '../../../properties/lease/scenario.ts';
import { EVENTS, randomChart } from './random-chart.ts';

const CHARTS = Number(process.env.STATEQUAKE_CHARTS ?? 30);
const SEED = Number(process.env.STATEQUAKE_SEED ?? 1);

const textOf = ({ value, status, context, output }) =>
  JSON.stringify([value, status, context?.count ?? context, context?.seen, context?.fuel, output]);
const withoutRepeats = (series) => series.filter((text, index) => text !== series[index - 1]);
const idsOf = (ref) => (ref.sessionId === 'a' ? [] : [...idsOf(ref._parent), ref.id]);

function isWithin(part, whole) {
  let found = 0;
  for (const text of whole) if (text === part[found]) found++;
  return found === part.length;
}

// The equivalence test shows that observers see the same on the tables.
test(
  'an observer sees every snapshot that XState gives a subscriber, in order, for random statecharts',
  { timeout: 60_000 + CHARTS * 1000 },
  async () => {
    let given = new Map();
    const { start } = Actor.prototype;
    vi.spyOn(Actor.prototype, 'start').mockImplementation(function (this: Actor<never>) {
      if (!given.has(this) && /^a(:|$)/.test(this.sessionId)) {
        const series = [];
        given.set(this, series);
        this.subscribe({ next: (snapshot) => series.push(textOf(snapshot)), error: () => {} });
      }
      return start.call(this);
    });
    onTestFinished(() => void vi.restoreAllMocks());
    const shown = observer(
      () => ({}),
      (seen, { nodes }) => {
        // The paths come from outside the world, so it has to look for a child before there is any.
        nodes.a.children('none');
        for (const path of new Set([...given.keys()].map((ref) => idsOf(ref).join('/')))) {
          const views = path
            .split('/')
            .filter(Boolean)
            .reduce((parents, id) => parents.flatMap((parent) => parent.children(id)), [nodes.a]);
          for (const view of views) {
            // An actor may be hidden while one below it is shown.
            try {
              (seen[path] ??= []).push(textOf(view));
            } catch {}
          }
        }
      },
    );
    let [ofRoots, ofChildren, steps] = [0, 0, 0];
    for (let seed = SEED * CHARTS; seed < (SEED + 1) * CHARTS; seed++) {
      const random = RandomSource.seeded(seed);
      const scenario = defineScenario({
        name: 'random',
        nodes: { a: { machine: randomChart(seed, ['a', 'b'], seed % 4) }, b: { machine: randomChart(0, ['a', 'b']) } },
        workload: Array.from({ length: 12 }, () => ({
          at: random.below(60),
          to: 'a',
          event: { type: random.pick(EVENTS) },
        })),
        horizon: 100,
        limits: { steps: 60 },
        observers: [shown],
        properties: [safety('anything goes', () => true)],
      });
      given = new Map();
      const result = await run({ ...scenario, definedIn: lease.definedIn }, { seed }, { engine: 'xstate' });
      if (result.verdict === 'violated') continue;
      const seen = result.world.read(shown);
      const [[, ofRoot], ...children] = [...given].map(([ref, all]) => [idsOf(ref).join('/'), withoutRepeats(all)]);
      expect(withoutRepeats(seen['']), `seed ${seed}`).toEqual(ofRoot);
      // Several children may have had one path.
      const missed = children.filter(([path, series]) => !isWithin(series, seen[path] ?? []));
      expect(missed, `seed ${seed}`).toEqual([]);
      ofRoots += ofRoot.length;
      ofChildren += children.flatMap(([, series]) => series).length;
      steps += result.steps;
    }
    expect(Math.min(ofRoots, ofChildren)).toBeGreaterThan(steps / 4);
  },
);
