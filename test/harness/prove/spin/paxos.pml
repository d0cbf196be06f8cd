/* examples/paxos.ts without time-outs. Define CRASHES, and BUG as 0 or 1.
   Proposer p has ballot p + 1 and the value p + 1. Each message is sent at most once and may overtake any other, so
   each has a variable, which is 0 unless it is on its way. */

mtype = { IDLE, PREPARING, ACCEPTING, DECIDED };

#define AT(p, a) (3 * (p) + (a))
/* A proposal is one number, or 0 for none. */
#define PROPOSAL(ballot, value) (3 * (ballot) + (value))
#define BALLOT(proposal) ((proposal) / 3)
#define VALUE(proposal) ((proposal) % 3)

bool prepare[6];
byte promise[6]; /* one more than the proposal that it reports */
byte accept[6]; /* the value */
byte accepted[6]; /* the value */
byte decided[2];
byte crashes;

#define ME _pid
#define MY_VALUE (prior -> VALUE(prior) : ME + 1)

inline count(a) {
  if
  :: first == 0 -> first = a + 1
  :: else -> second = a + 1
  fi
}

inline hear_promise(a) {
  if
  :: state == PREPARING ->
       count(a);
       prior = (BALLOT(promise[AT(ME, a)] - 1) > BALLOT(prior) -> promise[AT(ME, a)] - 1 : prior);
       if
       :: second ->
            state = ACCEPTING; first = 0; second = 0;
            accept[AT(ME, 0)] = MY_VALUE; accept[AT(ME, 1)] = MY_VALUE; accept[AT(ME, 2)] = MY_VALUE
       :: else
       fi
  :: else
  fi;
  promise[AT(ME, a)] = 0
}

inline hear_accepted(a) {
  if
  :: state == ACCEPTING ->
       count(a);
       if
       :: second ->
            state = DECIDED; decided[ME] = MY_VALUE;
            assert(!decided[1 - ME] || decided[1 - ME] == decided[ME])
       :: else
       fi
  :: else
  fi;
  accepted[AT(ME, a)] = 0
}

active [2] proctype proposer() {
  mtype state = IDLE;
  byte first, second; /* the acceptors that it has heard, from 1 */
  byte prior;
end:
  do
  :: d_step { state == IDLE -> state = PREPARING; prepare[AT(ME, 0)] = 1; prepare[AT(ME, 1)] = 1; prepare[AT(ME, 2)] = 1 }
  :: d_step { promise[AT(ME, 0)] -> hear_promise(0) }
  :: d_step { promise[AT(ME, 1)] -> hear_promise(1) }
  :: d_step { promise[AT(ME, 2)] -> hear_promise(2) }
  :: d_step { accepted[AT(ME, 0)] -> hear_accepted(0) }
  :: d_step { accepted[AT(ME, 1)] -> hear_accepted(1) }
  :: d_step { accepted[AT(ME, 2)] -> hear_accepted(2) }
  od
}

#define MINE(p) AT(p, _pid - 2)

inline hear_prepare(p) {
  if
  :: p + 1 >= promised -> promised = p + 1; promise[MINE(p)] = vote + 1
  :: else
  fi;
  prepare[MINE(p)] = 0
}

inline hear_accept(p) {
  if
  :: p + 1 >= promised -> promised = p + 1; vote = PROPOSAL(p + 1, accept[MINE(p)]); accepted[MINE(p)] = accept[MINE(p)]
  :: else
  fi;
  accept[MINE(p)] = 0
}

active [3] proctype acceptor() {
  byte promised, vote;
  bool down;
end:
  do
  :: d_step { !down && prepare[MINE(0)] -> hear_prepare(0) }
  :: d_step { !down && prepare[MINE(1)] -> hear_prepare(1) }
  :: d_step { !down && accept[MINE(0)] -> hear_accept(0) }
  :: d_step { !down && accept[MINE(1)] -> hear_accept(1) }
  :: d_step { !down && crashes < CRASHES -> down = true; crashes++ }
  :: d_step { down -> down = false; promised = (BUG -> BALLOT(vote) : promised) }
  od
}
