// Whether a failure that reaches a client speaks of its latest try. Once a request has been sent again, a failure may be
// a late one or a copy, and the message looks the same. So this follows the tries to the nodes that answer them.

import { compareTexts } from './data.ts';

/** A node with so many unanswered tries is taken never to catch up, so that the states of a proof stay finite. */
const MANY = 3;

export interface Tries {
  /** The nodes to which the latest retry was sent. None before the first retry. */
  asked: string[];
  /** A node, once for each try that has reached it and that it has not answered. */
  unanswered: string[];
  /** What has been sent since the latest retry: a failure by a node that was asked, or any other answer, which prevails. */
  answer: 'none' | 'failure' | 'other';
}

const withNode = (nodes: readonly string[], node: string): string[] => [...nodes, node].toSorted(compareTexts);
const countOf = ({ unanswered }: Tries, node: string): number => unanswered.filter((other) => other === node).length;

export function firstTry(): Tries {
  return { asked: [], unanswered: [], answer: 'none' };
}

export function isRetried({ asked }: Tries): boolean {
  return asked.length > 0;
}

export function noteRetry(tries: Tries, asked: readonly string[]): void {
  Object.assign(tries, { asked: asked.toSorted(compareTexts), answer: 'none' });
}

export function noteArrival(tries: Tries, node: string): void {
  if (countOf(tries, node) < MANY) tries.unanswered = withNode(tries.unanswered, node);
}

export function noteAnswer(tries: Tries, node: string, isFailure: boolean): void {
  const count = countOf(tries, node);
  if (count > 0 && count < MANY) tries.unanswered.splice(tries.unanswered.indexOf(node), 1);
  if (!isRetried(tries)) return;
  if (!isFailure) tries.answer = 'other';
  else if (tries.answer === 'none' && count > 0 && tries.asked.includes(node)) tries.answer = 'failure';
}

/** Whether a failure that arrives now ends the operation. */
export function isRefused(tries: Tries): boolean {
  const { asked, unanswered, answer } = tries;
  return !isRetried(tries) || (answer === 'failure' && !asked.some((node) => unanswered.includes(node)));
}
