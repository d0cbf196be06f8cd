// The files of one incarnation: what its calls mean for faults, for time and for the story.

import { hashText, mix, unit } from '../../base/hash.ts';
import { count } from '../../base/text.ts';
import { callerInWords } from '../../platform/call-sites.ts';
import { keep } from '../../platform/callback.ts';
import { refuse } from '../../platform/caller.ts';
import { outside } from '../../platform/in-scope.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Effect } from '../../world/step.ts';
import type { BaseDevice } from '../device.ts';
import type { Change } from './changes.ts';
import type { Disk } from './disk.ts';
import { type EffectName, Files, type OpenFile } from './files.ts';
import { Polling } from './polling.ts';

/** What is kept of a node through its crashes. */
export interface NodeRecord {
  readonly disk: Disk;
  /** How many effects of each name it has had. */
  readonly counts: Map<string, number>;
  asyncCalls: number;
  /** What its next write or sync fails with. */
  error?: { readonly code: string; readonly writes?: number; readonly isShort?: boolean };
  isSettingUp: boolean;
  /** The descriptors that were opened meanwhile. */
  readonly lasting: Map<number, OpenFile>;
}

/** An effect, with what a fault that is aimed at it needs to know. */
export interface DiskEffect extends Effect {
  readonly bytes: number;
  /** Just after it, the changes that had not been synced were the first `length` of these. */
  unsynced: readonly Change[];
  length: number;
}

/** An asynchronous call takes one to five of these. The seed picks one for the whole run: a quick disk, or a busy one. */
const UNITS_MS = [0.2, 1];
const MOST_UNITS = 5;
const DISK_KEY = hashText('disk');

/** Code that goes on after so many throws is in a loop that catches them. */
const MOST_THROWS = 100;

/** It is made once, since its stack would cost more than all else. */
const STOPPED = Object.freeze(new Error('The process has been stopped by a crash.'));

export class NodeFiles extends Files {
  private throws = 0;
  private polling: Polling | undefined = undefined;

  constructor(
    private readonly life: Incarnation,
    private readonly record: NodeRecord,
    private readonly device: BaseDevice,
  ) {
    super(record.disk, new Map(record.lasting));
  }

  get isUnused(): boolean {
    return this.descriptors.size + this.watchers.size + this.record.counts.size + this.record.asyncCalls === 0;
  }

  protected now(): number {
    return this.life.node.clock.wholeWall;
  }

  protected override add(file: OpenFile): number {
    const descriptor = super.add(file);
    if (this.record.isSettingUp) this.record.lasting.set(descriptor, file);
    return descriptor;
  }

  override close(descriptor: number): void {
    super.close(descriptor);
    if (this.life.alive) this.record.lasting.delete(descriptor);
  }

  override call<T>(make: () => T, mayChange: boolean, path: string | undefined): T | undefined {
    const { life } = this;
    const [{ step }, { overlap }] = [life, this.disk];
    if (!overlap || !step || this.record.isSettingUp) return make();
    if (this.polling?.step !== step) this.polling = new Polling(life, step, overlap.nodes);
    const { polling } = this;
    if (polling.isGivenUp) return this.stop() as undefined;
    let hasFailed = true;
    try {
      const result = overlap.call(life, step, make);
      hasFailed = false;
      return result;
    } finally {
      if (path !== undefined && !overlap.isBehind && (hasFailed || !mayChange)) polling.looked(path, hasFailed);
    }
  }

  protected perform(name: EffectName, words: string, act: () => void, bytes = 0): void {
    const { life, record, disk } = this;
    const { step } = life;
    if (!life.alive) return this.stop();
    if (record.isSettingUp || !step) {
      const { unsynced } = disk;
      disk.unsynced = [];
      act();
      return void (disk.unsynced = unsynced);
    }
    const nth = (record.counts.get(name) ?? 0) + 1;
    record.counts.set(name, nth);
    const effect: DiskEffect = { name, nth, sent: step.sent.length, bytes, unsynced: [], length: 0 };
    this.polling?.changed();
    if (!this.survives(effect, 'before')) return this.stop();
    const { error } = record;
    try {
      act();
    } finally {
      const written = Math.min(error?.writes ?? 0, bytes - 1);
      if (!error || record.error) life.note(words);
      else
        life.note(
          `${words} but ${written > 0 ? `${error.isShort ? 'stops short' : 'fails'} after ${count(written, 'byte')}, with` : 'gets'} ${error.code}`,
        );
      step.addEffect(effect);
      if (!this.survives(effect, 'after')) this.stop();
    }
  }

  private survives(effect: DiskEffect, side: 'before' | 'after'): boolean {
    const { life, disk } = this;
    const { node, run, step } = life;
    disk.overlap?.pause();
    effect.unsynced = disk.unsynced;
    effect.length = disk.unsynced.length;
    if (node.stepsWatched && !run.ending) outside(() => run.injector.atEffect?.(step!, effect, side));
    disk.overlap?.resume();
    return life.alive;
  }

  /** JavaScript cannot be killed, but it can be unwound. Nothing that it does on the way counts. */
  private stop(): void {
    if (++this.throws <= MOST_THROWS) throw STOPPED;
  }

  protected takeError(): NodeRecord['error'] {
    const { error } = this.record;
    this.record.error = undefined;
    return error;
  }

  protected log(text: string): void {
    this.life.log([text]);
  }

  get isStopped(): boolean {
    return !this.life.alive;
  }

  refuse(what: string): never {
    const { life } = this;
    refuse(
      life,
      `Node "${life.id}" ${what}${callerInWords()}. Its disk cannot simulate that. Replace that code by \`mocks\`.`,
    );
  }

  later(words: string, finish: () => void): void {
    const { life, record, device } = this;
    if (!life.alive) return;
    const { seedKey, schedule } = life.run;
    const key = mix(seedKey, DISK_KEY);
    const hash = mix(mix(key, life.node.planned.key), ++record.asyncCalls);
    const isEven = (schedule.jitter ?? 'even') === 'even';
    const units = isEven ? 1 + Math.floor(unit(hash) * MOST_UNITS) : hash < 0 ? 1 : MOST_UNITS;
    // A whole number of tenths, so that a time can be equal to another.
    const { now } = life.run;
    device.notify(life, words, keep(life, finish), Math.round(10 * (now + units * UNITS_MS[key & 1])) / 10 - now);
  }
}
