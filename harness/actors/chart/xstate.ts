// The harness takes XState's functions from here. Imported by name, one that another major version lacks would fail
// as a syntax error, before any code could say that the version is the cause.

import * as xstate from 'xstate';
import { OWN_CODE, requireXState5 } from '../../base/packages.ts';

requireXState5(OWN_CODE);

export const {
  Actor,
  and,
  assign,
  cancel,
  createActor,
  createMachine,
  emit,
  enqueueActions,
  fromPromise,
  log,
  not,
  or,
  raise,
  sendTo,
  setup,
  spawnChild,
  stateIn,
  StateMachine,
  stopChild,
} = xstate;
