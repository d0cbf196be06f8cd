import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../model/plan.ts';
import { chosenAt } from '../../model/workload.ts';
import { type Cause, causesOf } from '../../schedulers/rules.ts';
import { NO_MORE, START, type Trigger } from '../nodes/trigger.ts';
import type { Symmetry } from '../reduce/symmetry.ts';

/** A workload event or a late start, which may come next. */
export interface Input {
  /** That of its cause. */
  readonly index: number;
  readonly node: number;
  readonly trigger: Trigger;
  /** The id of the stage after it, or -1 until that is needed. */
  next: number;
}

/** How far the workload has got. Equal ones are one object. */
interface Stage {
  readonly id: number;
  /** By cause: how many more times it may come. */
  readonly left: readonly number[];
  /** By node. */
  readonly inputs: readonly (readonly Input[])[];
  readonly isOver: boolean;
  images: readonly number[] | undefined;
}

/** What a cause may do: start its node, give its one event, or give any of its events or no more. */
function triggersOf({ event, generated }: Cause, index: number): Trigger[] {
  if (!generated) return [event ? { kind: 'workload', key: `workload ${index}`, event } : START];
  const events = [...generated.sources.values()].flatMap((source) => source.few().events);
  const chosen = events.map((one, place): Trigger => {
    const key = `workload ${index} ${place}`;
    return { kind: 'workload', key, event: one.event, chosen: chosenAt(0, generated, one.saved) };
  });
  return [...chosen, NO_MORE];
}

export class Workload {
  readonly causes: readonly Cause[];
  readonly stages: Stage[] = [];
  /** These two are by cause. */
  readonly nodes: readonly number[];
  readonly triggers: readonly (readonly Trigger[])[];
  /** By swap and cause: the cause that takes its place. */
  private readonly swapped: readonly (readonly number[])[];
  private readonly byKey = new Map<string, Stage>();

  constructor(
    private readonly plan: Plan,
    symmetry: Symmetry,
  ) {
    const causes = (this.causes = causesOf(plan));
    const nodes = (this.nodes = causes.map(({ node }) => plan.byId.get(node)!.index));
    const triggers = (this.triggers = causes.map(triggersOf));
    const ofNode = plan.nodes.map(({ index }) => [...causes.keys()].filter((cause) => nodes[cause] === index));
    this.swapped = symmetry.swaps.map((swap) =>
      nodes.map((node, cause) => ofNode[swap[node]][ofNode[node].indexOf(cause)]),
    );
    for (const [cause, { after, event, generated }] of symmetry.isOn ? causes.entries() : []) {
      const fits = this.swapped.every((images) => {
        const image = causes[images[cause]] as Cause | undefined;
        return (
          image &&
          !image.event === !event &&
          image.generated?.max === generated?.max &&
          triggers[images[cause]].length === triggers[cause].length &&
          isDeepStrictEqual(new Set(image.after), new Set(after.map((other) => images[other])))
        );
      });
      if (!fits) symmetry.fail('they do not get their workload events in the same number and order');
      for (const [place, trigger] of triggers[cause].entries()) {
        const imageOf = (images: readonly number[]): Trigger => triggers[images[cause]][place];
        if (trigger.event) symmetry.relate(trigger, this.swapped.map(imageOf));
      }
    }
    this.stageOf(causes.map(({ generated }) => generated?.max ?? 1));
  }

  private stageOf(left: readonly number[]): Stage {
    const key = left.join();
    let stage = this.byKey.get(key);
    if (stage) return stage;
    const inputs = this.plan.nodes.map((): Input[] => []);
    for (const [index, { after }] of this.causes.entries()) {
      const node = this.nodes[index];
      if (left[index] > 0 && after.every((other) => left[other] === 0))
        inputs[node].push(...this.triggers[index].map((trigger) => ({ index, node, trigger, next: -1 })));
    }
    stage = { id: this.stages.length, left, inputs, isOver: !left.some(Boolean), images: undefined };
    this.byKey.set(key, stage);
    this.stages.push(stage);
    return stage;
  }

  after({ left }: Stage, input: Input): number {
    const { index, trigger } = input;
    if (input.next < 0) input.next = this.stageOf(left.with(index, trigger.chosen ? left[index] - 1 : 0)).id;
    return input.next;
  }

  imagesOf(stage: Stage): readonly number[] {
    return (stage.images ??= this.swapped.map((images) => {
      const left = [...stage.left];
      for (const [cause, image] of images.entries()) left[image] = stage.left[cause];
      return this.stageOf(left).id;
    }));
  }
}
