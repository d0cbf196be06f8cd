import type { Host } from '../../model/host.ts';
import { Connections } from '../connections/connections.ts';
import { BaseDevice } from '../device.ts';

/** Tells pages when a partition takes them offline, and when they are online again. */
export class Connectivity extends BaseDevice {
  static readonly id = 'navigator.onLine';

  private readonly pages = new Map<Host, { isOnline: boolean; changed(isOnline: boolean): void }>();

  /** Returns whether the page is online now. */
  watch(host: Host, changed: (isOnline: boolean) => void): boolean {
    const isOnline = Connections.of(host).isOnline(host);
    this.pages.set(host, { isOnline, changed });
    return isOnline;
  }

  override linksChanged(): void {
    for (const { life } of this.run.nodes) {
      const page = life?.alive && this.pages.get(life);
      if (!page || page.isOnline === Connections.of(life).isOnline(life)) continue;
      const isOnline = (page.isOnline = !page.isOnline);
      this.notify(life, isOnline ? 'goes online' : 'goes offline', () => page.changed(isOnline), 0);
    }
  }
}
