import type { Local } from '../nodes/local.ts';

const MAX_BRANCHES = 500_000;

/** Either an answer, or the node that is read next and what follows from each of its states. */
interface Branch<Answer> {
  answer?: Answer;
  node?: number;
  next?: Map<Local, Branch<Answer>>;
}

/** The answers of a function, by the states of just those nodes that it read to give each. */
export class Answers<Answer> {
  private readonly roots = new Map<string, Branch<Answer>>();
  private size = 0;

  /** `question` stands for all else that it depends on. */
  get(question: string, nodes: readonly Local[]): Answer | undefined {
    let branch = this.roots.get(question);
    while (branch?.next) branch = branch.next.get(nodes[branch.node!]);
    return branch?.answer;
  }

  /** `read` has the nodes in the order in which they were first read. */
  set(question: string, nodes: readonly Local[], read: Iterable<number>, answer: Answer): void {
    if (this.size > MAX_BRANCHES) {
      this.roots.clear();
      this.size = 0;
    }
    let branch = this.branchOf(this.roots, question);
    for (const node of read) {
      branch.node = node;
      branch = this.branchOf((branch.next ??= new Map()), nodes[node]);
    }
    branch.answer = answer;
  }

  private branchOf<Key>(branches: Map<Key, Branch<Answer>>, key: Key): Branch<Answer> {
    if (!branches.has(key)) {
      branches.set(key, {});
      this.size++;
    }
    return branches.get(key)!;
  }
}
