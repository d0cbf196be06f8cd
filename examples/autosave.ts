import { defineScenario, progress, safety, type Scenario } from 'statequake';
import { autosave, mendedAutosave } from './autosave.machine.ts';

const typingInto = (name: string, machine: typeof autosave): Scenario<{ editor: typeof autosave }> =>
  defineScenario({
    name,
    nodes: { editor: { machine } },
    workload: [
      { at: [0, 1000], to: 'editor', event: { type: 'EDIT', text: 'Dear' } },
      { at: [1000, 4000], to: 'editor', event: { type: 'EDIT', text: 'Dear Ada' } },
    ],
    faults: { reject: { max: 2, actors: ['save'] }, stall: { max: 1, by: [100, 2000] } },
    horizon: 5000,
    properties: [
      safety('no edit is lost', ({ nodes: { editor } }) => {
        return !editor.matches('saved') || editor.context.saved === editor.context.text;
      }),
      progress('the editor catches up', { eventually: ({ nodes }) => nodes.editor.matches('saved'), within: 3000 }),
    ],
  });

export const mended = typingInto('autosave:mended', mendedAutosave);

export default typingInto('autosave', autosave);
