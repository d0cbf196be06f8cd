// The example with one time for its event. With a range, shrinking spends 1,500 runs on looking for a time that needs no crash.

import { defineScenario } from 'statequake';
import notes from '../../examples/notes/scenario.ts';

export default defineScenario({
  name: 'notes',
  ...notes.build({ mended: false }),
  workload: [{ at: 1000, to: 'left', event: { type: 'DARK' } }],
});
