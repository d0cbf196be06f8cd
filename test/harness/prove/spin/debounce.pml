/* A debounced save, as in debounce.ts. Define BUG as 0 or 1. */

bool editInFlight = true, notedInFlight, unsaved, isPauseSet;

/* An edit takes two steps, so that the timer is seen to be cancelled. Weak fairness then owes it nothing. */
active proctype linkToSaver() {
  do
  :: d_step { editInFlight -> editInFlight = false; unsaved = true; isPauseSet = false };
     d_step { isPauseSet = unsaved; notedInFlight = true }
  od
}

active proctype linkToEditor() {
  do
  :: d_step { notedInFlight -> notedInFlight = false; editInFlight = true }
  od
}

active proctype pauseTimer() {
  do
  :: d_step { isPauseSet -> isPauseSet = false; unsaved = false }
  od
}

active proctype longestWaitTimer() {
  do
  :: d_step { !BUG && unsaved -> isPauseSet = false; unsaved = false }
  od
}

ltl anEditIsSaved { [] (unsaved -> <> !unsaved) }
