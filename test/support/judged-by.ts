import { defineScenario } from 'statequake';

/** A scenario with only the properties that have some label. */
export function judgedBy(label: string, scenario) {
  return defineScenario({
    name: label,
    params: scenario.params,
    build(params) {
      const system = scenario.build(params);
      return { ...system, properties: system.properties.filter(({ name }) => name.startsWith(`${label} `)) };
    },
  });
}
