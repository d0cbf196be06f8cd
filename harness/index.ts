// Each kind of fault and of packet adds its types where it is defined, so the published types have to reach all of them.
import './devices/registry.ts';
import './faults/registry.ts';

export { Inconclusive, InputError, isInputError, unknownName } from './base/errors.ts';
export { replay, type ReplayOptions, type ReplayResult } from './run/replay.ts';
export type { RunResult, SkippedFault, ToldViolation as Violation, TracedResult, Verdict } from './run/result.ts';
export { run, type RunOptions } from './run/run.ts';
export { type MessagePattern, type Script, script } from './run/script.ts';
export {
  type AnyScenario,
  defineScenario,
  defineSystem,
  type ParamValues,
  type Scenario,
} from './run/scenario/define.ts';
export type { ScenarioSource } from './run/scenario/load.ts';
export {
  type EmittedEvent,
  emittedHistory,
  messageHistory,
  type Observer,
  observer,
  type SentMessage,
} from './model/observer.ts';
export { requireOneOf, requireRange } from './run/scenario/params.ts';
export {
  type Predicate,
  progress,
  type Property,
  reachable,
  safety,
  termination,
  tolerance,
} from './model/properties.ts';
export type { Range } from './base/range.ts';
export type {
  FaultModel,
  GeneratedWorkload,
  Limits,
  Network,
  NodeSpec,
  System,
  WorkloadEvent,
  WorldGraph,
} from './model/system.ts';
export type { ActorView, Machines, MessageView, NodeView, StepView, World } from './model/world.ts';
export { describeFault } from './faults/kinds.ts';
export type { Fault, FaultKind, MessageName, Moment, PromiseName, StepName, StruckFault } from './model/fault.ts';
export type { Params, Schedule } from './model/schedule.ts';
export { scheduleArbitrary } from './search/schedules/blind.ts';
export { assertScenario } from './search/assert.ts';
export { check } from './search/check.ts';
export type { Counterexample } from './search/report/counterexample.ts';
export type { CheckOptions, Progress } from './search/report/options.ts';
export type { CheckResult } from './search/report/result.ts';
export type { MachineCoverage } from './search/trials/tally.ts';
export { START_DATE } from './model/host.ts';
export { readText } from './base/files.ts';
export type { Trace, TraceChild, TraceFault, TraceMessage, TracePromise, TraceStep } from './model/trace.ts';
export { constant } from './base/copy.ts';
export type { DetectorNotice, DetectorRequest } from './world/detector.ts';
export type { Engine } from './model/process.ts';
export { program } from './devices/programs/program.ts';
export type { ProgramLogic, ProgramOptions } from './model/program.ts';
export { service } from './devices/services/service.ts';
export type { Handlers, ServiceLogic, ServiceOptions } from './model/service.ts';
export { call, type CallOptions, send } from './devices/connections/calls.ts';
export { windowOf } from './devices/pages/remote-window.ts';
export type { Packet } from './model/packet.ts';
export { fromModule } from './modules/bench/from-module.ts';
export { choose } from './platform/choose.ts';
export { fromInstance, type MethodCall } from './actors/instance.ts';
export { broadcast, reply, sendToNode } from '../net/messaging.ts';
export { prove } from './prove/prove.ts';
export type { Reduction } from './prove/model.ts';
export type { ProveOptions, ProveProgress } from './prove/options.ts';
export type { ProvedViolation, ProveResult } from './prove/result.ts';
export { type Linearization, linearize, type LinearizeOptions } from './checks/linearizability/linearize.ts';
export { lockModel, mapModel, queueModel, registerModel } from './checks/linearizability/models.ts';
export type { Model, Operation, OperationEvent, ToldOperation } from './model/history.ts';
export { linearizable, type LinearizableOptions } from './checks/linearizability/property.ts';
export { storeClient, type StoreClientOptions, type StoreRequest } from './actors/store-client.ts';
export { neverStuck } from './checks/stuck/property.ts';
