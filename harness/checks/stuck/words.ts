// Says which machine is stuck where, what it waited for, and what became of that.

import type { Arrow, Wait } from '../../actors/chart/waits.ts';
import { messageOf } from '../../base/errors.ts';
import { traced } from '../../base/plain.ts';
import { shorten } from '../../base/shorten.ts';
import { brief } from '../../base/text.ts';
import type { PendingPromise } from '../../model/outcome.ts';
import type { Member } from '../../model/process.ts';
import type { Life } from '../../world/node.ts';
import { endsOf, isLost, isSound } from './outside.ts';

const WIDTH = 100;

export const isPromise = ({ outline }: Member): boolean => outline.name === '(promise)';

function nameOf({ owner, id }: Wait): string {
  const index = owner.invoke.findIndex((invoked) => invoked.id === id);
  const src = owner.invoke[index]?.src;
  if (typeof src === 'string' && !src.startsWith('xstate.invoke.')) return `"${src}"`;
  return id === `${index}.${owner.id}` ? 'that it invokes' : `"${id}"`;
}

/** Why a result has not led out of a state. */
function whyStayed(arrows: readonly Arrow[], handler: string): string {
  if (arrows.some(({ source, target, reenter }) => !reenter && target?.includes(source)))
    return `Its \`${handler}\` leads to the same state, which starts nothing anew without \`reenter: true\``;
  if (arrows.some(({ guard, target }) => guard && target)) return `No guard of its \`${handler}\` led to another state`;
  return arrows.some(({ target }) => target) ? 'Nothing has started it again' : `Its \`${handler}\` has no target`;
}

function whyUnsettled(promise: PendingPromise): string {
  const ends = endsOf(promise);
  const [lost, held, last] = [ends.find(isLost), ends.find(isSound), ends.at(-1)];
  if (lost) return `Its request ${lost.about} or the answer was lost, and nothing times it out`;
  if (held) return `Its request ${held.about} is never answered, and nothing times it out`;
  if (last) return `Its connection to ${last.peer} (${last.about}) is over, and it neither resolved nor rejected`;
  return 'No timer, request or listener is left that could settle it';
}

/** `line` has the children that lead to the machine. */
export function stuckText(life: Life, line: readonly Member[], wait: Wait, child: Member): string {
  // A child that was given no id has one that says nothing.
  const names = line.map(({ id, outline }) => (/:|^\d+\./.test(id) ? outline.name : id));
  const stuck = `${[life.id, ...names].join('/')} is stuck in "${wait.state.path.join('.') || wait.state.id}".`;
  const awaited = `the ${isPromise(child) ? 'promise actor' : 'child'} ${nameOf(wait)}`;
  if (child.status === 'active')
    return `${stuck} It waits for ${awaited}, which never settles. ${whyUnsettled(life.promises!.get(child.self)!)}.`;
  const { done, failed } = wait;
  const fate =
    child.status === 'done'
      ? `${isPromise(child) ? 'resolved' : 'finished'} with ${brief(traced(child.output), WIDTH)}. ${whyStayed(done, 'onDone')}`
      : `failed: ${shorten(messageOf(child.error), WIDTH)}. ${whyStayed(failed, 'onError')}`;
  return `${stuck} It waited for ${awaited}, which ${fate}.`;
}
