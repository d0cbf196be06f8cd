// Sources of small scenarios, for tests of the command.

/** A scenario that holds if the expression `fine` is true. `head` comes first in its module. */
export const scenarioSource = (head = '', fine = 'true', name = 'small') => `
  import { createMachine } from 'xstate';
  import { defineScenario, safety } from 'statequake';
  ${head}
  export default defineScenario({
    name: '${name}',
    nodes: { a: { machine: createMachine({}) } },
    horizon: 100,
    properties: [safety('fine', () => ${fine})],
  });`;
