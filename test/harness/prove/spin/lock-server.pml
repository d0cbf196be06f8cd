/* A lock server, as in lock-server.ts. Define BUG as 0 or 1. */

#define CLIENTS 3

mtype = { RESTING, WAITING, WORKING, ACQUIRE, RELEASE, GRANT };

chan toServer[CLIENTS] = [2] of { mtype };
chan fromServer[CLIENTS] = [1] of { mtype };
chan waiting = [CLIENTS] of { byte };
mtype state[CLIENTS] = RESTING;
bool held;

#define CLIENT (_pid % CLIENTS)

active [CLIENTS] proctype linkToServer() {
  mtype got;
  byte first;
  do
  :: d_step {
       toServer[CLIENT] ? got;
       if
       :: got == RELEASE -> held = false
       :: got == ACQUIRE && BUG -> waiting !! CLIENT /* Keeps the channel sorted. */
       :: else -> waiting ! CLIENT
       fi;
       if
       :: !held && len(waiting) > 0 -> held = true; waiting ? first; fromServer[first] ! GRANT
       :: else
       fi;
       got = 0; first = 0
     }
  od
}

active [CLIENTS] proctype linkFromServer() {
  do
  :: d_step { fromServer[CLIENT] ? GRANT; state[CLIENT] = WORKING }
  od
}

active [CLIENTS] proctype timer() {
  do
  :: d_step { state[CLIENT] == RESTING -> state[CLIENT] = WAITING; toServer[CLIENT] ! ACQUIRE }
  :: d_step { state[CLIENT] == WORKING -> state[CLIENT] = RESTING; toServer[CLIENT] ! RELEASE }
  od
}

#define IS_SERVED(c) ([] ((state[c] == WAITING) -> <> (state[c] == WORKING)))

ltl allAreServed { IS_SERVED(0) && IS_SERVED(1) && IS_SERVED(2) }
