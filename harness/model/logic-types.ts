// What TypeScript can tell about an actor from its logic.

import type { AnyActorLogic, PromiseSnapshot, SnapshotFrom, StateMachine } from 'xstate';

// oxlint-disable-next-line typescript/no-explicit-any -- XState's types are invariant in most of their parameters
type Any = any;

type IsAny<T> = 0 extends 1 & T ? true : false;

type FieldOf<Snapshot, Key extends string> = Snapshot extends Record<Key, infer Field> ? Field : never;

/** A field of the snapshots of some logics: `never` if none has it, and `any` if their type is not known. */
export type SnapshotPart<Logic, Key extends string> = Logic extends unknown
  ? IsAny<SnapshotFrom<Logic>> extends true
    ? Any
    : FieldOf<SnapshotFrom<Logic>, Key>
  : never;

export type OrUndefined<T> = [T] extends [never] ? undefined : T;

type FirstParameter<F> = IsAny<F> extends true ? Any : F extends (first: infer P) => unknown ? P : never;

/** The dotted paths of a state value, such as `holding.renewing`. */
type Paths<Value> = Value extends string
  ? Value
  : {
      [Key in keyof Value & string]: string extends Key ? string : Key | `${Key}.${Paths<NonNullable<Value[Key]>>}`;
    }[keyof Value & string];

export type StateOf<Logic> = FirstParameter<SnapshotPart<Logic, 'matches'>> | Paths<SnapshotPart<Logic, 'value'>>;

export type TagOf<Logic> = FirstParameter<SnapshotPart<Logic, 'hasTag'>>;

interface Declared {
  src: string;
  id?: string | undefined;
  logic: unknown;
}

/** What stands for the children of logic that does not declare them. */
interface Undeclared {
  src: string;
  logic: AnyActorLogic;
}

/** The actors in a machine's `setup`. */
type Children<Logic> =
  Logic extends StateMachine<Any, Any, Any, infer Actor, Any, Any, Any, Any, Any, Any, Any, Any, Any, Any>
    ? IsAny<Actor> extends true
      ? Undeclared
      : Actor extends Declared
        ? string extends Actor['src']
          ? Undeclared
          : Actor
        : never
    : never;

type Descendants<Logic, Depth extends unknown[] = []> = Depth['length'] extends 6
  ? Undeclared
  : Children<Logic> extends infer Child
    ? Child extends Declared
      ? Child | (string extends Child['src'] ? never : Descendants<Child['logic'], [...Depth, 0]>)
      : never
    : never;

type Literal<T> = T extends string ? (string extends T ? never : T) : never;

type NamesOf<Actor> = Actor extends Declared ? Actor['src'] | Literal<Actor['id']> : never;

type LogicNamed<Actor, Name> = Actor extends Declared ? (Name extends NamesOf<Actor> ? Actor['logic'] : never) : never;

type Else<First, Second> = [First] extends [never] ? Second : First;

/** The logic of the child with a name. Types know no system ids, so any other name may be any descendant. */
export type ChildLogic<Logic, Name> = Else<
  LogicNamed<Children<Logic>, Name>,
  Else<LogicNamed<Descendants<Logic>, Name>, Else<FieldOf<Descendants<Logic>, 'logic'>, AnyActorLogic>>
>;

type PromiseNamesOf<Actor> = Actor extends Declared
  ? SnapshotFrom<Actor['logic']> extends PromiseSnapshot<Any, Any>
    ? [SnapshotPart<Actor['logic'], 'input'>] extends [never]
      ? never
      : NamesOf<Actor>
    : never
  : never;

/** The names of the promise actors below some logics. Logic that is not a machine may make actors of any name. */
export type PromiseActorName<Logic> = Logic extends { readonly root: unknown }
  ? PromiseNamesOf<Descendants<Logic>>
  : string;

declare const EXPORTS: unique symbol;

/** What `fromModule` gives, from the type of the logic or from that of its whole module. */
export type ModuleLogic<Given, Exports = Given extends AnyActorLogic ? Any : Given> = (Given extends AnyActorLogic
  ? Given
  : Else<Extract<Given[keyof Given], AnyActorLogic>, AnyActorLogic>) & { readonly [EXPORTS]: Exports };

export type ExportsOf<Logic> = Logic extends unknown
  ? IsAny<SnapshotFrom<Logic>> extends true
    ? Any
    : Logic extends { readonly [EXPORTS]: infer Exports }
      ? Exports
      : Any
  : never;
