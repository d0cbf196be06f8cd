import type { AnyNode, Options, Program } from 'acorn';
import type { Reference, ScopeManager } from 'eslint-scope';
import { parse } from 'acorn';
import { analyze } from 'eslint-scope';

/** Some parsed JavaScript, with the variable that each name refers to. */
export class Syntax {
  readonly program: Program;
  /** Each comes before those inside it. */
  readonly nodes: AnyNode[] = [];
  private readonly scopes: ScopeManager;
  private readonly parents = new Map<AnyNode, AnyNode>();
  private readonly references = new Map<unknown, Reference>();

  constructor(
    readonly text: string,
    options: Partial<Options>,
  ) {
    this.program = parse(text, { ecmaVersion: 'latest', ranges: true, ...options });
    const { sourceType } = options;
    this.scopes = analyze(this.program as never, {
      ecmaVersion: 2025,
      sourceType,
      ignoreEval: true,
      fallback: 'iteration',
    });
    for (const scope of this.scopes.scopes)
      for (const reference of scope.references) this.references.set(reference.identifier, reference);
    this.visit(this.program);
  }

  private visit(node: AnyNode): void {
    this.nodes.push(node);
    for (const key in node) {
      const field = node[key as keyof AnyNode] as unknown;
      if (typeof field !== 'object' || field === null || key === 'range') continue;
      for (const part of (Array.isArray(field) ? field : [field]) as (AnyNode | null)[]) {
        if (typeof part?.type !== 'string') continue;
        this.parents.set(part, node);
        this.visit(part);
      }
    }
  }

  parentOf(node: AnyNode): AnyNode {
    return this.parents.get(node)!;
  }

  /** Undefined if the node is not a use of a variable. */
  referenceAt(node: AnyNode): Reference | undefined {
    return this.references.get(node);
  }

  namesDeclaredBy(node: AnyNode): string[] {
    if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') return [node.id!.name];
    return this.scopes.getDeclaredVariables(node as never).map(({ name }) => name);
  }

  usesOfNamesIn(declaration: AnyNode): AnyNode[] {
    const variables = this.scopes.getDeclaredVariables(declaration as never);
    return variables.flatMap(({ references }) => references.map(({ identifier }) => identifier as AnyNode));
  }

  isInFunction(node: AnyNode): boolean {
    for (let above = this.parents.get(node); above; above = this.parents.get(above)) if ('params' in above) return true;
    return false;
  }

  isCallee(node: AnyNode): boolean {
    const parent = this.parentOf(node);
    return ('callee' in parent && parent.callee === node) || ('tag' in parent && parent.tag === node);
  }
}

/** Whether an expression is one of the functions of `Object` and `Reflect` that change their first argument. */
export function isSetter(node: AnyNode): boolean {
  if (node.type !== 'MemberExpression' || node.object.type !== 'Identifier' || node.property.type !== 'Identifier')
    return false;
  return /^(Object|Reflect)\.(assign|set|definePropert(y|ies)|deleteProperty)$/.test(
    `${node.object.name}.${node.property.name}`,
  );
}
