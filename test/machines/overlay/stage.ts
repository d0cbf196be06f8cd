import { expect } from 'vitest';
import { EQUAL_WEIGHTS, type OverlayConfig } from '../../../machines/overlay/index.ts';
import { rig } from '../../support/rig.ts';

export const PATIENCE = 1000;
export const SLOT = 100;
export const DOUBT = 30;

export const config: OverlayConfig = {
  root: 'R',
  sizes: [1, 1],
  // Under this policy a node with room always takes the seeker itself.
  policy: 'baseline',
  weights: EQUAL_WEIGHTS,
  backups: 1,
  queue: 2,
  slot: SLOT,
  patience: PATIENCE,
  doubt: DOUBT,
};

export function route(path: string, serving = 1, version = 1) {
  return { version, path: path.split(''), serving };
}

export function walk(id: string, capacity: number, more = {}) {
  const seeker = { site: { id, capacity, since: 5 }, attempt: `${id}1`, feeds: 1, free: capacity };
  return { role: 'parent', seeker, trail: [], epoch: 0, ...more };
}

/** A rig that remembers the last message of each type to each peer. */
export function stage(machine, input) {
  const peers = 'RPQBCNM'.split('').filter((id) => id !== input.id);
  const node = rig(machine, { config, ...input }, [...peers, 'detector']);
  const log = [];
  return {
    ...node,
    last: (type: string, to: string) => log.findLast((message) => message.type === type && message.to === to),
    /** Since the last call it has sent these, written `TYPE>to`, and otherwise only bookkeeping. */
    expectSent(...expected: string[]) {
      const sent = node.takeSent();
      log.push(...sent);
      const telling = sent.filter(({ type }) => !['WATCH', 'UNWATCH', 'LOAD', 'CHANGED'].includes(type));
      expect(telling.map(({ type, to }) => `${type}>${to}`).toSorted()).toEqual(expected.toSorted());
    },
    suspect(id: string) {
      node.send({ type: 'SUSPECT', node: id, incarnation: 1 });
      node.wait(DOUBT);
    },
  };
}

/** Relay C, which is offered P as its parent and B as its backup. */
export function seeker(machine) {
  const node = stage(machine, { id: 'C', capacity: 10, wants: 1 });
  const attempt = () => node.snapshot().context.attempt;
  const offer = (type, from, more = {}) =>
    node.send({ type, from, link: `${from}C`, route: route(`R${from}`), attempt: attempt(), ...more });
  const deny = (role) => node.send({ type: 'NO_ROOM', role, attempt: attempt(), epoch: 7 });
  const expectIn = (state: string, ...sent: string[]) => {
    node.expectSent(...sent);
    expect(node.snapshot().matches(`place.${state}`), JSON.stringify(node.snapshot().value)).toBe(true);
  };
  const events = {
    parent: () => offer('PARENT', 'P'),
    staleParent: () => offer('PARENT', 'P', { attempt: 'earlier' }),
    rootAsParent: () => offer('PARENT', 'R', { route: route('R') }),
    backup: () => offer('BACKUP', 'B'),
    staleBackup: () => offer('BACKUP', 'B', { attempt: 'earlier' }),
    noParent: () => deny('parent'),
    noBackup: () => deny('backup'),
    silence: () => node.wait(PATIENCE),
    wake: () => node.send({ type: 'WAKE' }),
    parentLeaves: () => node.send({ type: 'CUT', link: 'PC' }),
    parentDies: () => node.suspect('P'),
    backupDies: () => node.suspect('B'),
    promoted: () => offer('PARENT', 'B', { link: 'BC2', replaces: 'BC' }),
    backupMovesBelowParent: () => node.send({ type: 'ROUTE', link: 'BC', route: route('RPB', 1, 2) }),
    adopt: () => offer('ADOPT', 'N', { replaces: 'PC', route: route('RPN', 0) }),
    staleAdopt: () => offer('ADOPT', 'N', { replaces: 'earlier' }),
    fed: () => node.send({ type: 'ROUTE', link: 'NC', route: route('RPN', 1, 2) }),
    newcomerDies: () => node.suspect('N'),
    batch: () => node.send({ type: 'DATA', link: 'PC', feed: 0, n: 1, data: 'rain' }),
  };
  return { ...node, events, expectIn };
}
