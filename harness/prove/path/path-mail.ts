import { low } from '../../base/range.ts';
import type { MessageName } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { DueName } from '../../model/schedule.ts';
import { latencyRange } from '../../world/link.ts';
import type { Mail } from '../nodes/trigger.ts';
import type { Counted } from '../space/costs.ts';
import type { Use } from '../space/part.ts';
import type { PathFaults, Spares } from './path-faults.ts';

interface InFlight {
  readonly mail: Mail;
  readonly name: Required<MessageName>;
  /** Under `loseInFlight`: those of the crash of its sender. */
  spares?: Spares;
  isDoubled?: boolean;
}

/** Follows the messages of a path, to give them the names that a run does. */
export class PathMail {
  /** The oldest first. */
  readonly inFlight: InFlight[] = [];
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly plan: Plan,
    private readonly order: DueName[],
    private readonly faults: PathFaults,
    /** It is told of each message that arrives without an edge of its own. */
    private readonly passedOver: (mail: Mail) => void,
  ) {}

  /** `blows` are the faults that strike it as it leaves. */
  send(mail: Mail, blows: readonly Counted[]): void {
    const { plan, counts, faults, inFlight } = this;
    const link = { from: plan.nodes[mail.from].id, to: plan.nodes[mail.to].id, type: mail.event.type };
    const nth = mail.to === mail.from ? 1 : 1 + (counts.get(JSON.stringify(link)) ?? 0);
    counts.set(JSON.stringify(link), nth);
    const one: InFlight = { mail, name: { ...link, nth }, isDoubled: blows.includes('duplicate') };
    for (const kind of blows) {
      if (kind === 'drop' || kind === 'duplicate') faults.add({ kind, ...one.name });
      if (kind === 'duplicate') inFlight.push({ ...one });
      if (kind === 'delay')
        faults.lengthen(
          one,
          { kind, ...one.name, by: 0 },
          low(latencyRange(plan.system.network ?? {}, link.from, link.to)),
        );
    }
    if (!blows.includes('drop') && !blows.includes('partition')) inFlight.push(one);
  }

  senderCrashed(node: number, spares: Spares): void {
    for (const one of this.plan.faults.crash!.loseInFlight ? this.inFlight : [])
      if (one.mail.from === node) one.spares ??= spares;
  }

  /** On a timed path, `nth` says which of the equal messages it is, from 0, and a partition is a real one. */
  use(mail: Mail, use: Use, nth: number | undefined): void {
    const { inFlight } = this;
    const equal = inFlight.filter((other) => other.mail === mail);
    const one = nth === undefined ? equal.find(({ spares }) => use !== 'sender crashed' || spares)! : equal[nth];
    for (const ignored of this.aheadOf(one)) this.passOver(ignored);
    if (use === 'copied') {
      this.faults.add({ kind: 'duplicate', ...one.name });
      one.isDoubled = true;
      inFlight.splice(inFlight.indexOf(one), 0, { ...one });
    }
    if (use === 'drop' || (use === 'partition' && nth === undefined)) {
      this.faults.add({ kind: 'drop', ...one.name, ...(use === 'partition' && { script: {} }) });
      inFlight.splice(inFlight.indexOf(one), 1);
    } else this.arrive(one, use !== 'sender crashed');
  }

  /** Lets the messages arrive that the search has left out. */
  flush(isLeftOut: (mail: Mail) => boolean): void {
    for (const one of this.inFlight.slice())
      if (isLeftOut(one.mail) && this.aheadOf(one).length === 0) this.passOver(one);
  }

  private aheadOf(one: InFlight): InFlight[] {
    const { to, lane } = one.mail;
    const older = this.inFlight.slice(0, this.inFlight.indexOf(one));
    return older.filter(({ mail }) => lane >= 0 && mail.to === to && mail.lane === lane);
  }

  private passOver(one: InFlight): void {
    this.arrive(one, true);
    this.passedOver(one.mail);
  }

  private arrive(one: InFlight, isSpared: boolean): void {
    const { from, to, type, nth } = one.name;
    this.inFlight.splice(this.inFlight.indexOf(one), 1);
    this.order.push({ kind: 'message', node: to, type, from, nth });
    this.faults.endOf(one);
    // A duplicate has no number of its own, and nor has what a node sends to itself.
    if (isSpared) one.spares?.push(one.isDoubled || from === to ? { to, type } : { to, type, nth });
  }
}
