// The network. A message takes a latency keyed by seed, link, type and count. It can be dropped, delayed or duplicated
// as it leaves. It is lost if a partition cuts its link when it leaves or when it arrives, or if its receiver is down
// when it arrives. The sender's crash does not stop it, unless `crash.loseInFlight` is set.

import { copyMessage } from '../base/copy.ts';
import type { Jitter, PartitionFault } from '../model/schedule.ts';
import type { Network } from '../model/system.ts';
import type { Strike } from './fault-log.ts';
import { Link, type MessageRule } from './link.ts';
import type { SimNode } from './node.ts';
import type { Simulation } from './simulation.ts';
import { type Fate, Task } from './task.ts';

function severs({ nodes, others, oneWay }: PartitionFault, from: string, to: string): boolean {
  const crosses = (inside: string, outside: string): boolean =>
    nodes.includes(inside) && (others?.includes(outside) ?? !nodes.includes(outside));
  return (oneWay !== 'in' && crosses(from, to)) || (oneWay !== 'out' && crosses(to, from));
}

/** Up to this many nodes, links are kept in one table, which is quicker than a map for each node. */
const FEW = 24;
const NO_LINKS = Array.from<Link | undefined>({ length: FEW * FEW });

type Entry = MessageRule['entry'];

function entriesFor(message: Task, rules: readonly MessageRule[]): Entry[] | undefined {
  let entries: Entry[] | undefined;
  for (let i = 0; i < rules.length; i++) if (rules[i].isFor(message)) (entries ??= []).push(rules[i].entry);
  return entries;
}

export class Bus {
  readonly partitions: Strike[] = [];
  /** Lets a script take a message off the bus as it leaves, by returning true. */
  intercept: ((message: Task) => boolean) | undefined = undefined;
  private readonly network: Network;
  private readonly jitter: Jitter;
  private readonly size: number;
  private readonly table: (Link | undefined)[];

  constructor(private readonly sim: Simulation) {
    this.network = sim.plan.system.network ?? {};
    this.size = sim.plan.nodes.length;
    this.table = NO_LINKS.slice(0, this.size <= FEW ? this.size * this.size : 0);
    this.jitter = sim.schedule.jitter ?? 'even';
  }

  send(message: Task): void {
    const sender = message.owner!.node;
    // A message to the sender's own address never touches the network.
    if (sender === message.target) return this.dispatch(message, this.sim.now);
    const link = this.link(sender, message.target);
    link.number(message);
    const left = link.transmit(message, this.sim.now);
    const latency = link.latency(message, this.jitter, 0);
    const entries = sender.rules && entriesFor(message, sender.rules);
    if (this.isCut(message)) return;
    if (entries) this.sendUnderRules(message, entries, link, left, latency);
    else if (!this.intercept?.(message)) this.dispatch(message, link.arrival(left + latency));
  }

  private sendUnderRules(message: Task, entries: readonly Entry[], link: Link, left: number, ordinary: number): void {
    const { faultLog, injector } = this.sim;
    let latency = ordinary;
    let delay = 0;
    let copies = 0;
    for (const entry of entries) {
      if ('latency' in entry) {
        latency = link.end(entry.latency);
      } else if (entry.kind === 'duplicate') {
        if (injector.allows(entry, message)) {
          const arrival = link.arrival(left + link.latency(message, this.jitter, ++copies));
          this.duplicate(message, faultLog.flash(entry), arrival);
        }
      } else if (!message.strike && !message.stoppedBy && injector.allows(entry, message)) {
        if (entry.kind === 'drop') this.stop(message, 'dropped', faultLog.flash(entry));
        else [message.strike, delay] = [faultLog.begin(entry), entry.by];
      }
    }
    if (message.fate !== 'in flight' || (!message.strike && this.intercept?.(message))) return;
    this.dispatch(message, link.arrival(left + latency + delay));
  }

  duplicate(original: Task, strike: Strike, at: number): void {
    const owner = original.owner!;
    const copy = new Task('message', at, original.target, copyMessage(original.event, owner));
    const { cause, child, typeKey, mentionsReceiver } = original;
    Object.assign(copy, { owner, strike, cause, child, typeKey, mentionsReceiver });
    this.sim.watcher?.duplicated(copy, original);
    this.dispatch(copy, at);
  }

  dispatch(message: Task, at: number): void {
    message.at = at;
    this.sim.inFlight++;
    this.sim.queue.push(message);
  }

  /** Called when a message is due. Returns whether it reaches its receiver's machine. */
  arrive(message: Task): boolean {
    const { sim } = this;
    const { owner, strike, target } = message;
    if (strike) sim.faultLog.end(strike);
    if (!target.up) this.stop(message, 'lost', target.crash);
    else if (message.child?.life.alive === false) this.stop(message, 'lost', message.child.life.crash);
    else if (message.held) return true;
    else if (!owner!.alive && sim.plan.faults.crash?.loseInFlight) this.stop(message, 'lost', owner!.crash);
    else if (!this.isCut(message)) return true;
    return false;
  }

  stop(message: Task, fate: Fate, strike: Strike | undefined): void {
    message.fate = fate;
    message.stoppedBy = strike;
  }

  private isCut(message: Task): boolean {
    if (this.partitions.length === 0) return false;
    const cut = this.partitions.find(({ fault }) => severs(fault as PartitionFault, message.from, message.to));
    if (cut) this.stop(message, 'partitioned', cut);
    return cut !== undefined;
  }

  private link(from: SimNode, to: SimNode): Link {
    const { size } = this;
    const index = from.planned.index * size + to.planned.index;
    if (size <= FEW) return (this.table[index] ??= new Link(this.network, this.sim.seedKey, from, to));
    const links = (from.links ??= new Map<SimNode, Link>());
    let link = links.get(to);
    if (!link) links.set(to, (link = new Link(this.network, this.sim.seedKey, from, to)));
    return link;
  }
}
