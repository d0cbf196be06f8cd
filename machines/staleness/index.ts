// Li, Cline and Loguinov, "On Sample-Path Staleness in Lazy Data Replication". Its slides are cited by their titles.

export { type Demand, overallPenalty, penaltyAt, ratesForTarget, splitBudget } from './allocate.ts';
export { consumer, type ConsumerConfig, type ConsumerInput } from './consumer.ts';
export { expectation } from './expectation.ts';
export { type Distribution, DISTRIBUTIONS, type Intervals, intervals, type Rhythm, trace } from './intervals.ts';
export type { Pull, Read, Snapshot, Value } from './messages.ts';
export { type Feed, replica, type ReplicaConfig, type ReplicaInput, versionOf } from './replica.ts';
export { snapshotFor, source, type SourceConfig, type SourceInput } from './source.ts';
export { growthOf, meanPenalty, penaltyAfter } from './theorems.ts';
export { type Metric, type MetricName, METRICS, PENALTIES, weightOf } from './weights.ts';
