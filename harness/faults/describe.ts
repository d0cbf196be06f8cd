import { type Fault, type MessageName, type PinnedLatency, type TimedFault, triggerNode } from '../model/schedule.ts';

/** A time or duration, without the noise of floating point. */
export function ms(time: number): string {
  return time === Infinity ? 'the rest of the run' : `${Number(time.toFixed(3))} ms`;
}

function ordinal(n: number): string {
  const suffix = Math.floor(n / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][n % 10] ?? 'th');
  return `${n}${suffix}`;
}

/** Shortens XState's own event types: `xstate.after.500.server.idle` becomes `after 500`. */
export function eventLabel(type: string): string {
  const after = /^xstate\.after\.(\d+\.\d+(?=\.)|[^.]+)/.exec(type);
  if (after) return `after ${after[1]}`;
  return type === 'xstate.init' ? 'start' : type.replace(/^xstate\./, '');
}

function message({ from, to, type, nth }: MessageName): string {
  return `the ${ordinal(nth)} ${type ?? 'message'} from ${from}${to === undefined ? '' : ` to ${to}`}`;
}

function moment(fault: TimedFault): string {
  const { at } = fault;
  if (typeof at === 'number') return `at ${ms(at)}`;
  const node = triggerNode(fault, at);
  const who = fault.kind !== 'partition' && node === fault.node ? 'it' : node;
  const again = at.nth > 1 ? ` for the ${ordinal(at.nth)} time` : '';
  if (at.enters !== undefined) return `as ${who} enters "${at.enters}"${again}`;
  if (at.handles === 'xstate.init') return `as ${who} starts${again}`;
  if (at.handles !== undefined) return `as ${who} handles ${eventLabel(at.handles)}${again}`;
  return `as ${who} takes its ${ordinal(at.nth)} step`;
}

/** A fault in words. `sendsInStep` is how many messages the step that a crash cut short was to send. */
export function describeFault(fault: Fault, sendsInStep?: number): string {
  switch (fault.kind) {
    case 'drop':
    case 'duplicate':
      return `${fault.kind} ${message(fault)}`;
    case 'delay':
      return `delay ${message(fault)} by ${ms(fault.by)}`;
    case 'crash': {
      const sends = `of its ${sendsInStep ? `${sendsInStep} ` : ''}sends`;
      const cut = fault.sends === 0 ? ', before it sends anything' : `, after ${fault.sends} ${sends}`;
      const { downFor = Infinity } = fault;
      const end = downFor === Infinity ? 'it stays down' : `it restarts ${ms(downFor)} later`;
      return `crash ${fault.node} ${moment(fault)}${fault.sends === undefined ? '' : cut}; ${end}`;
    }
    case 'pause':
      return `pause ${fault.node} for ${ms(fault.for)} ${moment(fault)}`;
    case 'partition': {
      const sides = [fault.nodes.join(', '), fault.others?.join(', ') ?? 'the rest'];
      const [from, to] = fault.oneWay === 'in' ? sides.toReversed() : sides;
      const cut = fault.oneWay ? `one way, from ${from} to ${to},` : `${from} from ${to}`;
      return `partition ${cut} for ${ms(fault.for)} ${moment(fault)}`;
    }
    case 'suspect':
      return `make ${fault.by ?? 'its watchers'} wrongly suspect ${fault.node} for ${ms(fault.for)} ${moment(fault)}`;
    case 'drift':
      return `drift the clock of ${fault.node}: ${Number((Math.abs(fault.rate) * 100).toPrecision(4))}% ${fault.rate > 0 ? 'fast' : 'slow'}`;
  }
}

export function describeLatency(pinned: PinnedLatency): string {
  return `${message(pinned)} is as ${pinned.latency === 'min' ? 'fast' : 'slow'} as its link allows`;
}
