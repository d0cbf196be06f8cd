/* Polite dining philosophers, as in philosophers.ts. Define BUG as 0 or 1. */

#define SEATS 3

mtype = { THINKING, WANTS_FIRST, WANTS_SECOND, EATING, FED, TAKE, PUT_DOWN, YOURS, IN_USE };

/* Hand 2p is the first of philosopher p, and hand 2p + 1 her second. Each has a link to its fork, and one back. */
chan toFork[2 * SEATS] = [2] of { mtype };
chan fromFork[2 * SEATS] = [1] of { mtype };
mtype state[SEATS] = THINKING;
bool held[SEATS];

#define HAND (_pid % (2 * SEATS))
#define OWNER (HAND / 2)
#define IS_SWAPPED (!BUG && OWNER == SEATS - 1)
#define FORK ((OWNER + (IS_SWAPPED -> 1 - HAND % 2 : HAND % 2)) % SEATS)

active [2 * SEATS] proctype linkToFork() {
  do
  :: d_step {
       toFork[HAND] ? TAKE;
       if
       :: held[FORK] -> fromFork[HAND] ! IN_USE
       :: else -> held[FORK] = true; fromFork[HAND] ! YOURS
       fi
     }
  :: d_step { toFork[HAND] ? PUT_DOWN; held[FORK] = false }
  od
}

active [2 * SEATS] proctype linkFromFork() {
  do
  :: d_step {
       fromFork[HAND] ? YOURS;
       if
       :: state[OWNER] == WANTS_FIRST -> state[OWNER] = WANTS_SECOND; toFork[HAND + 1] ! TAKE
       :: else -> state[OWNER] = EATING
       fi
     }
  :: d_step {
       fromFork[HAND] ? IN_USE;
       if
       :: state[OWNER] == WANTS_SECOND -> toFork[HAND - 1] ! PUT_DOWN
       :: else
       fi;
       state[OWNER] = THINKING
     }
  od
}

#define SEAT (_pid % SEATS)

active [SEATS] proctype timer() {
  do
  :: d_step { state[SEAT] == THINKING -> state[SEAT] = WANTS_FIRST; toFork[2 * SEAT] ! TAKE }
  :: d_step { state[SEAT] == EATING -> state[SEAT] = FED; toFork[2 * SEAT] ! PUT_DOWN; toFork[2 * SEAT + 1] ! PUT_DOWN }
  od
}

ltl allHaveEaten { <>[] (state[0] == FED && state[1] == FED && state[2] == FED) }
