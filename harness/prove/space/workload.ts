import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../model/plan.ts';
import { type Cause, causesOf } from '../../schedulers/rules.ts';
import { START, type Trigger } from '../nodes/trigger.ts';
import type { Symmetry } from '../reduce/symmetry.ts';

/** A workload event or a late start, which may come next. */
export interface Input {
  readonly index: number;
  readonly node: number;
  readonly trigger: Trigger;
  /** The id of the stage after it, or -1 until that is needed. */
  next: number;
}

/** How far the workload has got. Equal ones are one object. */
interface Stage {
  readonly id: number;
  /** By cause: whether it has come. */
  readonly done: readonly boolean[];
  /** By node. */
  readonly inputs: readonly (readonly Input[])[];
  readonly isOver: boolean;
  images: readonly number[] | undefined;
}

export class Workload {
  readonly causes: readonly Cause[];
  readonly stages: Stage[] = [];
  readonly nodes: readonly number[];
  readonly triggers: readonly Trigger[];
  /** By swap and cause: the cause that takes its place. */
  private readonly swapped: readonly (readonly number[])[];
  private readonly byKey = new Map<string, Stage>();

  constructor(
    private readonly plan: Plan,
    symmetry: Symmetry,
  ) {
    const causes = (this.causes = causesOf(plan));
    const nodes = (this.nodes = causes.map(({ node }) => plan.byId.get(node)!.index));
    this.triggers = causes.map(({ event }, index) =>
      event ? { kind: 'workload', key: `workload ${index}`, event } : START,
    );
    const ofNode = plan.nodes.map(({ index }) => [...causes.keys()].filter((cause) => nodes[cause] === index));
    this.swapped = symmetry.swaps.map((swap) =>
      nodes.map((node, cause) => ofNode[swap[node]][ofNode[node].indexOf(cause)]),
    );
    for (const [cause, { after, event }] of symmetry.isOn ? causes.entries() : []) {
      const fits = this.swapped.every((images) => {
        const image = causes[images[cause]] as Cause | undefined;
        return (
          image &&
          !image.event === !event &&
          isDeepStrictEqual(new Set(image.after), new Set(after.map((other) => images[other])))
        );
      });
      if (!fits) symmetry.fail('they do not get their workload events in the same number and order');
      if (event)
        symmetry.relate(
          this.triggers[cause],
          this.swapped.map((images) => this.triggers[images[cause]]),
        );
    }
    this.stageOf(causes.map(() => false));
  }

  private stageOf(done: readonly boolean[]): Stage {
    const key = done.map(Number).join('');
    let stage = this.byKey.get(key);
    if (stage) return stage;
    const inputs = this.plan.nodes.map((): Input[] => []);
    for (const [index, { after }] of this.causes.entries()) {
      const node = this.nodes[index];
      if (!done[index] && after.every((other) => done[other]))
        inputs[node].push({ index, node, trigger: this.triggers[index], next: -1 });
    }
    stage = { id: this.stages.length, done, inputs, isOver: done.every(Boolean), images: undefined };
    this.byKey.set(key, stage);
    this.stages.push(stage);
    return stage;
  }

  after(stage: Stage, input: Input): number {
    if (input.next < 0) input.next = this.stageOf(stage.done.with(input.index, true)).id;
    return input.next;
  }

  imagesOf(stage: Stage): readonly number[] {
    return (stage.images ??= this.swapped.map((images) => {
      const done = [...stage.done];
      for (const [cause, image] of images.entries()) done[image] = stage.done[cause];
      return this.stageOf(done).id;
    }));
  }
}
