import type { AnyActorLogic } from 'xstate';
import type { Outline } from '../../model/outline.ts';
import { promiseLogicKind } from '../chart/actor-adapter.ts';
import { internalsAreRecognised } from '../chart/adapter.ts';
import { Chart } from '../chart/chart.ts';
import { outlineOf } from '../chart/outline-of.ts';
import { isReducer, withOwnContext } from '../chart/own-context.ts';
import { Unsupported } from './ops.ts';
import { type Table, tableOf, UNRECOGNISED } from './table.ts';

/** How the table engine runs some logic. */
export type Blueprint =
  | { readonly kind: 'machine'; readonly table: Table }
  | {
      readonly kind: 'promise';
      readonly outline: Outline;
      readonly logic: AnyActorLogic;
      readonly mayReadSignal: boolean;
    }
  | { readonly kind: 'other'; readonly outline: Outline; readonly logic: AnyActorLogic };

/** A table pays only if it is used again, which it is not if each child has a machine made for it. */
const MAX_MACHINES = 200;

/** A function's parameters, if it has none or only takes plain names out of the first: `async ({ input }) =>`. */
const PLAIN_PARAMETERS = /^(?:async\s*)?(?:function\b[\w\s]*)?\(\s*(\{[\w\s,:]*\})?\s*\)/;

/** False if a promise actor's body has no way to reach its `signal`, which is slow to make and slower to abort. */
export function mayReadSignal(body: unknown): boolean {
  const source = Function.prototype.toString.call(body);
  const parameters = PLAIN_PARAMETERS.exec(source);
  return !parameters || /\bsignal\b/.test(parameters[0]) || /\b(arguments|eval)\b|\[native code]/.test(source);
}

/** The blueprint of some logic, or the reason why it has none. */
function blueprintOf(logic: AnyActorLogic, outline: Outline): Blueprint | string {
  if (outline instanceof Chart) {
    const table = tableOf(outline);
    return typeof table === 'string' ? table : { kind: 'machine', table };
  }
  if (!internalsAreRecognised()) return UNRECOGNISED;
  const promiseKind = promiseLogicKind(logic);
  if (promiseKind === 'wrapped') return 'other code is wrapped around it';
  if (promiseKind) return { kind: 'promise', outline, logic, mayReadSignal: mayReadSignal(logic.config) };
  return { kind: 'other', outline, logic: isReducer(logic) ? withOwnContext(logic) : logic };
}

/** What one check has learnt of a node's logic and of the actors below it. They stay on the tables or leave together. */
export class Family {
  reasonForStock: string | undefined = undefined;
  hasManyChildren = false;
  /** Undefined if it was never fit for the tables. */
  readonly root: Blueprint | undefined = undefined;
  private readonly below = new WeakMap<AnyActorLogic, Blueprint>();
  private machines = 0;

  constructor(
    readonly logic: AnyActorLogic,
    readonly outline: Outline,
  ) {
    const root = blueprintOf(logic, outline);
    if (typeof root === 'string') this.reasonForStock = root;
    else this.root = root;
  }

  child(logic: AnyActorLogic): Blueprint {
    const known = this.below.get(logic);
    if (known) return known;
    const outline = outlineOf(logic);
    if (outline.isMachine && ++this.machines > MAX_MACHINES) throw new Unsupported('it keeps making new machines');
    const made = blueprintOf(logic, outline);
    if (typeof made === 'string') throw new Unsupported(`of its child ${outline.name}: ${made}`);
    this.below.set(logic, made);
    return made;
  }
}
