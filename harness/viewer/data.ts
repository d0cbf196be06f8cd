// What a page holds. The command writes it and the page's script reads it, so all of it is JSON data.

import type { AnyEventObject, StateValue } from 'xstate';
import type { Fault } from '../model/fault.ts';
import type { TraceFault, TraceMessage, TraceStep } from '../model/trace.ts';
import type { ToldViolation, Verdict } from '../run/result.ts';
import type { Condition } from '../story/conditions.ts';
import type { StateRow } from '../story/final-state.ts';
import type { Line, Moment } from '../story/lines.ts';
import type { Patch } from './patch.ts';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface StateBox extends Point, Size {
  /** Such as `holding.renewing`; empty for the machine itself. */
  readonly path: string;
  readonly name: string;
  /** Its whole name, if `name` is cut short. */
  readonly title?: string;
  readonly type: string;
  readonly initial: boolean;
}

/** A line of text that stands for one or more transitions, by their names. */
export interface TransitionLabel extends Point, Size {
  readonly text: string;
  readonly transitions: readonly string[];
}

export interface TransitionEdge {
  readonly points: readonly Point[];
  readonly transitions: readonly string[];
}

/** A statechart, laid out. A box comes before those inside it. */
export interface ChartPicture extends Size {
  readonly boxes: readonly StateBox[];
  readonly edges: readonly TransitionEdge[];
  readonly labels: readonly TransitionLabel[];
}

interface PageTransition {
  readonly name: string;
  readonly source: string;
  readonly event: string;
  readonly targets: readonly string[];
  readonly guard?: string;
  readonly actions: readonly string[];
}

export interface PageMachine {
  readonly name: string;
  /** Absent for logic that is not a machine. */
  readonly picture?: ChartPicture;
  readonly transitions: readonly PageTransition[];
  /** As the Stately Inspector wants it. */
  readonly definition: string;
}

/** A node's root, one of its children, its disk, or the storage of a page. */
export interface PageActor {
  readonly node: string;
  /** A child's path; empty for the others. */
  readonly path: string;
  readonly kind: 'root' | 'child' | 'storage' | 'disk';
  /** What its first patch applies to, as an index in `bases`. What many nodes start with is so stored once. */
  readonly base?: number;
}

/** How a moment left an actor, apart from its context. Many moments have one in common. */
export interface Outcome extends Pick<TraceStep, 'value' | 'status' | 'transitions'> {
  /** An index in `machines`. Storage has none. */
  readonly machine?: number;
  /** The paths of all its active states. */
  readonly paths: readonly string[];
  /** The names of the innermost ones. */
  readonly leaves: readonly string[];
  /** What a child failed with, in words. */
  readonly error?: string;
  /** It has just started, so there is nothing to compare it with. */
  readonly isNew?: true;
}

/** Indexes in `actors` and `outcomes`, and what changed in the actor's context. */
export type Update = readonly [actor: number, outcome: number, patch?: Patch];

/** A row of the diagram: a moment of the account with its line, or the end of the run. */
export interface PageMoment extends Omit<Moment, 'kind' | 'graph'>, Partial<Line> {
  readonly kind: Moment['kind'] | 'end';
  /** The names of the innermost states that its node entered. */
  readonly entered?: readonly string[];
  readonly updates?: readonly Update[];
}

export interface PageStep extends Pick<
  TraceStep,
  'at' | 'node' | 'kind' | 'message' | 'cause' | 'child' | 'logs' | 'notes'
> {
  /** A delivery's is in its message. */
  readonly event?: Patch;
  readonly emitted?: Patch;
  /** For a result: the name of its promise actor or request. */
  readonly promise?: string;
  /** Those that promise actors gave within it, each as an event with the actor's name for its type. */
  readonly results?: Patch;
}

/** How an arrow is drawn: as the fault that decided its fate, or as that fate. */
export type Look = 'plain' | 'promise' | 'delay' | 'duplicate' | 'drop' | 'partition' | 'lost' | 'unsent' | 'pending';

/** A message, or the way of a promise actor from its start to its result. */
export interface PageMessage extends Pick<TraceMessage, 'to' | 'sentBy' | 'receivedBy' | 'isPacket'> {
  readonly type: string;
  /** What its arrow says, if that is not its type. */
  readonly label?: string;
  /** Absent for a promise actor. */
  readonly event?: Patch;
  readonly look: Look;
  /** What befell it, such as `+30 ms, partitioned`. */
  readonly fate?: string;
  /** For one that was lost as it arrived: the index of the next moment. */
  readonly lostAt?: number;
  /** Indexes in `faults` of all that it met, in order. */
  readonly faults?: readonly number[];
  /** The session of the child that sent it, for the Stately Inspector. */
  readonly sender?: string;
}

/** The moments for which a fault lasts, from `from` up to but not including `to`. */
export interface Span {
  readonly fault: Fault;
  readonly nodes: readonly string[];
  /** What its nodes are meanwhile. */
  readonly condition: string;
  readonly from: number;
  readonly to: number;
}

/** An edge of the scenario's graph, which is there at the moments from `since` up to but not including `until`. */
export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly kind: string;
  readonly since: number;
  until: number;
}

export interface GraphPlace extends Point, Size {
  readonly id: string;
}

export interface PageGraph extends Size {
  /** Each is given by its centre. */
  readonly places: readonly GraphPlace[];
  readonly kinds: readonly string[];
  /** `route` is an index in `routes`. */
  readonly edges: readonly (GraphEdge & { readonly route: number })[];
  readonly routes: readonly (readonly Point[])[];
}

/** What an invoked or spawned actor did during a step, in the Stately Inspector's terms. */
export interface ChildEvent {
  readonly step: number;
  readonly type: '@xstate.actor' | '@xstate.event' | '@xstate.snapshot';
  readonly sessionId: string;
  readonly parentId?: string;
  readonly sourceId?: string;
  /** It is the event that caused the step, which was therefore the child's and not the node's. */
  readonly opens?: boolean;
  readonly name?: string;
  readonly definition?: string;
  readonly event?: AnyEventObject;
  readonly snapshot?: { readonly status: string; readonly value?: StateValue; readonly context?: unknown };
}

/** The last row of the diagram. */
export interface PageEnding {
  readonly title: string;
  readonly state: readonly (Pick<StateRow, 'name' | 'node' | 'isViolator'> & { readonly text: string })[];
  readonly remarks: readonly string[];
  /** The node that is likeliest to be at fault. */
  readonly blamed?: string;
  /** The id of its child that the property read, if it read nothing of that node's root. */
  readonly blamedChild?: string;
}

export interface PageData {
  readonly scenario: string;
  readonly description?: string;
  /** The parameters and the seed, in words. */
  readonly settings: string;
  readonly verdict: Verdict;
  readonly limit?: string;
  readonly violation?: Pick<ToldViolation, 'kind' | 'property' | 'detail' | 'at' | 'history'>;
  /** Where the user's code threw. */
  readonly site: readonly string[];
  /** How the run differs from the saved one. */
  readonly notes: string;
  readonly conditions: readonly Condition[];
  readonly machines: readonly PageMachine[];
  readonly nodes: readonly string[];
  /** The roots come first, in the order of `nodes`, with their machines in `rootMachines`. */
  readonly actors: readonly PageActor[];
  readonly rootMachines: readonly number[];
  readonly bases: readonly Patch[];
  readonly outcomes: readonly Outcome[];
  readonly moments: readonly PageMoment[];
  readonly steps: readonly PageStep[];
  /** The indexes of the steps that the story tells. */
  readonly relevant: readonly number[];
  readonly messages: readonly PageMessage[];
  readonly missed: readonly Patch[];
  /** `moment` is the index of that in which the fault is to be seen. */
  readonly faults: readonly (Pick<TraceFault, 'fault' | 'text'> & { readonly moment: number })[];
  readonly spans: readonly Span[];
  readonly ending: PageEnding;
  readonly graph?: PageGraph;
  readonly children: readonly ChildEvent[];
  /** The address of the Stately Inspector. */
  readonly inspector: string;
}
