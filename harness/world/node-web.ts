import { isInputError } from '../base/errors.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Opening, Packet } from '../model/packet.ts';
import type { PendingRequest, Port, Site, StorageArea, WebHost } from '../model/web.ts';
import { missingGlobal } from '../platform/web/missing-globals.ts';
import { End, PageLink } from './connection.ts';
import type { Life } from './node.ts';
import type { RunState } from './state.ts';
import type { Web } from './web.ts';

/** The web as one incarnation of a node has it. */
export class NodeWeb implements WebHost {
  readonly page: URL | undefined;
  globals: WebHost['globals'] = undefined;
  accept: WebHost['accept'] = undefined;
  hear: WebHost['hear'] = undefined;
  onlineChanged: WebHost['onlineChanged'] = undefined;
  private readonly toPages = new Map<string, PageLink>();

  constructor(
    private readonly run: RunState,
    private readonly life: Life,
  ) {
    const { site } = life.node.planned;
    this.page = site?.kind === 'page' ? site.url : undefined;
    if (this.page) this.web.pageOpened(life);
  }

  /** A node that only has globals of its own never needs it. */
  private get web(): Web {
    return this.run.useWeb();
  }

  get isOnline(): boolean {
    return this.web.isOnline(this.life.node);
  }

  siteOf(id: string): Site | undefined {
    return this.run.plan.byId.get(id)?.site;
  }

  connect(to: string, opening: Opening, receive: Port['receive']): Port {
    const end = new End(this.web, this.life, this.run.nodeById(to)!, opening.type);
    end.receive = receive;
    end.request = ++this.life.node.connections;
    end.send(opening);
    return end;
  }

  tellPage(to: string, packet: Packet): void {
    const { web, life, toPages } = this;
    const target = this.run.nodeById(to)!;
    // A page that opens later finds the value stored, and so is told of no change.
    if (!target.up && packet.packet === 'storage') return;
    const incarnation = target.incarnation + (target.up ? 0 : 1);
    const key = `${incarnation} ${to}`;
    if (!toPages.has(key)) toPages.set(key, new PageLink(web, life, target, incarnation));
    toPages.get(key)!.send(packet);
  }

  requestStarts(names: readonly string[], settle: (outcome: Outcome) => void): PendingRequest {
    return this.life.promiseStarts(settle, names);
  }

  notify(text: string, fire: () => void): void {
    this.web.notify(this.life, text, fire);
  }

  storage(area: StorageArea): Map<string, string> {
    return this.web.storageOf(this.life.node, area);
  }

  shared<T>(key: string, create: () => T): T {
    return this.web.shared(key, create);
  }

  handlerThrew(error: unknown): void {
    const { life } = this;
    const mistake = isInputError(error) ? error : missingGlobal(life, error);
    if (mistake) return life.fail(mistake);
    // These are seldom thrown on purpose, but `fetch` fails with a TypeError.
    const isBug = error instanceof ReferenceError || (error instanceof TypeError && !error.cause);
    if (isBug || (error instanceof Error && error.name === 'AssertionError'))
      this.web.suspectErrors.set(life.id, String(error));
  }

  note(text: string): void {
    if (this.run.acting === this.life) this.run.watcher?.noted(text);
  }
}
