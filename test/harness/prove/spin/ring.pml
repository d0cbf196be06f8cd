/* Chang and Roberts's election, as in ring.ts. Define MEMBERS, and BUG as 0 or 1. */

mtype = { IDLE, RUNNING, LEADER, FOLLOWER };
#define ELECTED 0

/* A message is a rank, or ELECTED. */
chan link[MEMBERS] = [MEMBERS + 1] of { byte };
byte leaders;

#define RANK (MEMBERS - _pid)
#define NEXT link[(_pid + 1) % MEMBERS]
#define IS_HIGHER (got > RANK || (BUG && got != RANK))

active [MEMBERS] proctype member() {
  mtype state = IDLE;
  bool woken;
  byte got;
end:
  do
  :: d_step {
       !woken -> woken = true;
       if
       :: state == IDLE -> state = RUNNING; NEXT ! RANK
       :: else
       fi
     }
  :: d_step {
       link[_pid] ? got;
       if
       :: state == IDLE && got != ELECTED -> state = RUNNING; NEXT ! (IS_HIGHER -> got : RANK)
       :: state == RUNNING && got == RANK -> state = LEADER; leaders++; assert(leaders <= 1); NEXT ! ELECTED
       :: state == RUNNING && got != ELECTED && IS_HIGHER -> NEXT ! got
       :: state == RUNNING && got == ELECTED -> state = FOLLOWER; NEXT ! ELECTED
       :: else
       fi;
       got = 0
     }
  od
}
