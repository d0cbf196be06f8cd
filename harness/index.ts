export { InputError, isInputError, unknownName } from './errors.ts';
export { replay, type ReplayOptions, type ReplayResult } from './run/replay.ts';
export type { RunResult, SkippedFault, TracedResult, Verdict, Violation } from './run/result.ts';
export { run, type RunOptions } from './run/run.ts';
export { type MessagePattern, type Script, script } from './run/script.ts';
export {
  type AnyScenario,
  defineScenario,
  defineSystem,
  type Params,
  type ParamValues,
  type Scenario,
} from './scenario/define.ts';
export type { ScenarioSource } from './scenario/load.ts';
export { messageHistory, type Observer, observer, type SentMessage } from './scenario/observer.ts';
export { requireOneOf, requireRange } from './scenario/params.ts';
export {
  type Predicate,
  progress,
  type Property,
  reachable,
  safety,
  termination,
  tolerance,
} from './scenario/properties.ts';
export type { Range } from './scenario/range.ts';
export type { FaultModel, Limits, Network, NodeSpec, System, WorkloadEvent, WorldGraph } from './scenario/system.ts';
export type { Machines, MessageView, NodeView, StepView, StruckFault, World } from './scenario/world.ts';
export { describeFault } from './schedule/describe.ts';
export type { Fault, FaultKind, MessageName, Moment, Schedule, StepName } from './schedule/schedule.ts';
export { scheduleArbitrary } from './search/arbitrary.ts';
export { assertScenario } from './search/assert.ts';
export { check } from './search/check.ts';
export type { Counterexample } from './search/counterexample.ts';
export type { CheckOptions, Progress } from './search/options.ts';
export type { CheckResult } from './search/result.ts';
export type { MachineCoverage } from './search/tally.ts';
export { readText } from './text-file.ts';
export type { Trace, TraceFault, TraceMessage, TraceStep } from './trace/trace.ts';
export { constant } from './world/copy.ts';
export type { DetectorNotice, DetectorRequest } from './world/detector.ts';
export type { Engine } from './world/simulation.ts';
