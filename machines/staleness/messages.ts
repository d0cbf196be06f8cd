// The requests of the slide "Staleness Formulation", and their answers. The slides give no fields: these are ours.

/** A replica asks a source for its content. `serial` counts the replica's pulls, and comes back in the answer. */
export interface Pull {
  readonly type: 'PULL';
  readonly replica: string;
  readonly serial: number;
}

/** `version` is the number of updates that the source had made when it answered. */
export interface Snapshot {
  readonly type: 'SNAPSHOT';
  readonly source: string;
  readonly serial: number;
  readonly version: number;
}

/** A consumer asks a replica for its copy of a source. */
export interface Read {
  readonly type: 'READ';
  readonly consumer: string;
  readonly source: string;
  readonly serial: number;
}

export interface Value {
  readonly type: 'VALUE';
  readonly replica: string;
  readonly serial: number;
  readonly version: number;
}
