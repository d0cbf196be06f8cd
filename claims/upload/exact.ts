// What the rounds of an upload come to when each group is lost independently.

import { copiesFor, groupLoss } from '../../machines/upload/index.ts';
import { type Dimensions, sizeUp } from '../../properties/upload/sizing.ts';

/** The chance of each number. */
type Distribution = Map<number, number>;

/** How many of `count` groups are lost. It stops where the rest is negligible beside the likeliest loss. */
function binomial(count: number, q: number): number[] {
  const logs = [count * Math.log1p(-q)];
  let largest = -Infinity;
  for (let lost = 1; lost <= count && logs[lost - 1] > largest - 40; lost++) {
    logs.push(logs[lost - 1] + Math.log((((count - lost + 1) / lost) * q) / (1 - q)));
    largest = Math.max(largest, logs[lost]);
  }
  return logs.map(Math.exp);
}

function add(distribution: Distribution, value: number, chance: number): void {
  if (chance > 0) distribution.set(value, (distribution.get(value) ?? 0) + chance);
}

/** How many files one round loses, when they are spread evenly over as few groups as hold them. */
function lostInRound(files: number, room: number, q: number): Distribution {
  if (files === 0) return new Map([[0, 1]]);
  const groups = Math.ceil(files / room);
  const size = Math.floor(files / groups);
  const larger = files % groups;
  const lost: Distribution = new Map();
  const ofLarger = binomial(larger, q);
  binomial(groups - larger, q).forEach((chance, few) =>
    ofLarger.forEach((other, more) => add(lost, few * size + more * (size + 1), chance * other)),
  );
  return lost;
}

/** After `rounds` rounds through bistros: the files expected to be left, and the chance that any is. */
export function leftAfter(
  algorithm: 'bi' | 'f',
  setting: Dimensions,
  rounds: number,
): { files: number; chance: number } {
  const { code } = sizeUp(algorithm, setting);
  const q = groupLoss(code, setting.p);
  let left: Distribution = new Map([[setting.n, 1]]);
  for (let round = 0; round < rounds; round++) {
    const next: Distribution = new Map();
    for (const [files, chance] of left) {
      for (const [lost, other] of lostInRound(files, setting.C * code.m, q)) add(next, lost, chance * other);
    }
    left = next;
  }
  const some = [...left].filter(([files]) => files > 0);
  return {
    files: some.reduce((sum, [files, chance]) => sum + files * chance, 0),
    chance: some.reduce((sum, [, chance]) => sum + chance, 0),
  };
}

/** The expected rounds of A_IB, in each of which all but C of the files go through groups. */
export function expectedRounds(setting: Dimensions): number {
  const { C, p, s } = setting;
  const known = new Map([[0, 0]]);
  const roundsFor = (files: number): number => {
    if (!known.has(files)) {
      const through = Math.max(0, files - C);
      const lost = lostInRound(through, C, p ** (s ?? copiesFor(Math.max(1, through), C, setting)));
      known.set(
        files,
        [...lost].reduce((sum, [left, chance]) => sum + chance * roundsFor(left), 1),
      );
    }
    return known.get(files)!;
  };
  return roundsFor(setting.n);
}
