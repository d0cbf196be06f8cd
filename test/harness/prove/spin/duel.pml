/* Duelling proposers, as in duel.ts. Define BUG as 0 or 1. */

mtype = { IDLE, PREPARING, PICKING, PROPOSING, FOLLOWING, DECIDED, PREPARE, ACCEPT, PROMISE, REJECTED, CHOSEN };

chan toAcceptor[2] = [1] of { mtype };
chan fromAcceptor[2] = [2] of { mtype };
mtype state[2] = IDLE;
byte promised;
bool closed;

#define PROPOSER (_pid % 2)

active [2] proctype linkToAcceptor() {
  mtype got;
  do
  :: d_step {
       toAcceptor[PROPOSER] ? got;
       if
       :: !closed && got == PREPARE -> promised = PROPOSER; fromAcceptor[PROPOSER] ! PROMISE
       :: !closed && got == ACCEPT && promised == PROPOSER ->
          closed = true; fromAcceptor[0] ! CHOSEN; fromAcceptor[1] ! CHOSEN
       :: !closed && got == ACCEPT && promised != PROPOSER -> fromAcceptor[PROPOSER] ! REJECTED
       :: else
       fi;
       got = 0
     }
  od
}

active [2] proctype linkFromAcceptor() {
  do
  :: d_step { fromAcceptor[PROPOSER] ? PROMISE; state[PROPOSER] = PICKING }
  :: d_step {
       fromAcceptor[PROPOSER] ? REJECTED;
       if
       :: BUG || PROPOSER == 0 -> state[PROPOSER] = PREPARING; toAcceptor[PROPOSER] ! PREPARE
       :: else -> state[PROPOSER] = FOLLOWING
       fi
     }
  :: d_step { fromAcceptor[PROPOSER] ? CHOSEN; state[PROPOSER] = DECIDED }
  od
}

active [2] proctype timer() {
  do
  :: d_step { state[PROPOSER] == IDLE -> state[PROPOSER] = PREPARING; toAcceptor[PROPOSER] ! PREPARE }
  :: d_step { state[PROPOSER] == PICKING -> state[PROPOSER] = PROPOSING; toAcceptor[PROPOSER] ! ACCEPT }
  od
}

ltl bothDecide { []<> (state[0] == DECIDED && state[1] == DECIDED) }
