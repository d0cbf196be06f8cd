/** Shortens XState's own event types: `xstate.after.500.server.idle` becomes `after 500`. */
export function eventLabel(type: string): string {
  const after = /^xstate\.after\.(\d+\.\d+(?=\.)|[^.]+)/.exec(type);
  if (after) return `after ${after[1]}`;
  return type === 'xstate.init' ? 'start' : type.replace(/^xstate\./, '');
}
