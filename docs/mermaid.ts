import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

/** What XState keeps of a guard or an action: a name, `{ type, params }`, or a function such as `not(…)`. */
type Named = string | { type?: string; name?: string; params?: unknown; guards?: Named[]; stateValue?: unknown };

const ANY_STATE = 'any_state';

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const childrenOf = (node: AnyStateNode): AnyStateNode[] => Object.values(node.states);
const familyOf = (node: AnyStateNode): AnyStateNode[] => [node, ...childrenOf(node).flatMap(familyOf)];

/** The prefix keeps a state called `default` or `note` from being read as a keyword. */
const idOf = (node: AnyStateNode): string => ['s', ...node.path].join('_').replace(/\W/g, '_');

/** These characters end a label or start markup in Mermaid. */
const escape = (text: string): string => text.replace(/[#:;"<>{}]/g, (mark) => `#${mark.charCodeAt(0)};`);

function nameOf(named: Named): string {
  if (typeof named === 'string') return named;
  const { type, name, params, guards, stateValue } = named;
  if (guards) {
    const parts = guards.map((guard) => {
      const isList = typeof guard !== 'string' && (guard.guards?.length ?? 0) > 1;
      return isList ? `(${nameOf(guard)})` : nameOf(guard);
    });
    return name === 'not' ? `not ${parts[0]}` : parts.join(` ${name} `);
  }
  if (stateValue) return `in ${typeof stateValue === 'string' ? stateValue : JSON.stringify(stateValue)}`;
  const base = (type ?? name ?? '').replace(/^xstate\./, '') || 'inline';
  return typeof params === 'string' || typeof params === 'number' ? `${base}(${params})` : base;
}

function triggerOf(transition: AnyTransitionDefinition): string {
  if ('delay' in transition) return `after ${String(transition.delay)}`;
  return /^xstate\.(done|error)\./.exec(transition.eventType)?.[1] ?? (transition.eventType || 'always');
}

interface Arrow {
  readonly target: AnyStateNode | undefined;
  readonly label: string;
}

/** A transition that stays in its state is told by its actions; one that leaves, by its target. */
function arrowsFrom(node: AnyStateNode): Arrow[] {
  return [...node.transitions.values(), node.always ?? []].flatMap((alternatives) =>
    alternatives.flatMap((transition, index): Arrow[] => {
      const guard = transition.guard ? ` [${nameOf(transition.guard as Named)}]` : index > 0 ? ' [else]' : '';
      const label = `${triggerOf(transition)}${guard}`;
      if (transition.target) return transition.target.map((target) => ({ target, label: escape(label) }));
      const actions = (transition.actions as Named[]).map(nameOf).join(', ');
      return [{ target: undefined, label: escape(`${label} / ${actions || 'ignore'}`) }];
    }),
  );
}

function innerLabels(node: AnyStateNode): string[] {
  return arrowsFrom(node).flatMap(({ target, label }) => (target ? [] : [label]));
}

function box(id: string, title: string, lines: string[]): string[] {
  return [`state "${escape(title)}" as ${id}`, ...lines.map((line) => `${id} : ${line}`)];
}

function contents(node: AnyStateNode): string[] {
  const children = childrenOf(node);
  if (node.type === 'parallel')
    return children.flatMap((child, index) => [...(index ? ['--'] : []), ...declare(child)]);
  return [
    ...children.flatMap(declare),
    `[*] --> ${idOf(node.initial.target[0])}`,
    ...children.filter(({ type }) => type === 'final').map((child) => `${idOf(child)} --> [*]`),
  ];
}

function declare(node: AnyStateNode): string[] {
  if (childrenOf(node).length === 0) {
    return box(idOf(node), node.type === 'history' ? `${node.key} (history)` : node.key, innerLabels(node));
  }
  // Mermaid gives a composite state no text of its own, so that goes in a box inside it.
  const shared = node.parent ? innerLabels(node) : [];
  const sharedBox = shared.length > 0 ? box(`${idOf(node)}_${ANY_STATE}`, `anywhere in ${node.key}`, shared) : [];
  return [`state "${escape(node.key)}" as ${idOf(node)} {`, ...indent([...contents(node), ...sharedBox]), '}'];
}

/** One edge for each pair of states, with all its labels. */
function edgesFrom(node: AnyStateNode): string[] {
  const labels = new Map<string, Set<string>>();
  const end = (state: AnyStateNode): string => (state.parent ? idOf(state) : ANY_STATE);
  for (const { target, label } of arrowsFrom(node)) {
    if (target) labels.set(end(target), (labels.get(end(target)) ?? new Set<string>()).add(label));
  }
  return [...labels].map(([target, all]) => `${end(node)} --> ${target} : ${[...all].join('<br>')}`);
}

/** A machine as a Mermaid state diagram. Edges come last, because naming a state inside a composite moves it there. */
export function mermaidOf({ root }: AnyStateMachine): string {
  const everywhere = arrowsFrom(root).length > 0 ? box(ANY_STATE, 'in any state', innerLabels(root)) : [];
  const states = root.type === 'compound' ? contents(root) : declare(root);
  return ['stateDiagram-v2', ...indent([...states, ...everywhere, ...familyOf(root).flatMap(edgesFrom)])].join('\n');
}
