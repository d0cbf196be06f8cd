// What the text of a function does with the variables around it.

import type { AnyNode, MemberExpression } from 'acorn';
import { OWN, RECORDED } from '../loader/rewrite.ts';
import { isSetter, Syntax } from '../loader/syntax.ts';

/** Stands for the name that a function has within itself. */
export const ITSELF = '(itself)';

export interface Use {
  /** A variable from outside the function, or `this`, or `ITSELF`. */
  readonly name: string;
  /** The members that are then read, as far as their names are written out. */
  readonly path: readonly string[];
  /** Whether it assigns to the variable, or changes the object at the path, or calls a method there that may. */
  readonly write: 'variable' | 'object' | 'method' | undefined;
  /** The member that it assigns to, if that is written out. */
  readonly assigned: string | undefined;
  /** For a write: whether what was there before has no effect on the function, or on nothing but what it returns. */
  readonly result: 'unused' | 'returned' | 'used';
  /** Whether it is compared by identity. */
  readonly isCompared: boolean;
}

interface Uses {
  readonly uses: readonly Use[];
  /** Whether it changes an object that came from somewhere else, as a parameter does. */
  readonly changesInPlace: boolean;
  readonly imports: boolean;
}

/** The methods by which arrays, maps, sets, dates, buffers and URLs change. */
const MUTATORS =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|add|delete|append|clear|(set|write)([A-Z]\w+)?)$/;
const MAKERS =
  /^(filter|map|flatMap|flat|slice|concat|split|keys|values|entries|from|fromEntries|toSorted|toReversed)$/;

/** Whether an expression makes a new object. */
function isFresh(node: AnyNode | null | undefined): boolean {
  if (node?.type !== 'CallExpression') return /^(Array|Object|New)Expression$/.test(node?.type ?? '');
  return node.callee.type === 'MemberExpression' && MAKERS.test(keyOf(node.callee) ?? '');
}

const keyOf = ({ computed, property }: MemberExpression): string | undefined =>
  property.type === 'Literal'
    ? String(property.value)
    : !computed && property.type === 'Identifier'
      ? property.name
      : undefined;

/** Whether a node has the value of one of its parts, as what a loader puts around an import or a variable does. */
function passesOn(node: AnyNode, part: AnyNode): boolean {
  if (node.type === 'SequenceExpression') return node.expressions.at(-1) === part;
  if (node.type !== 'CallExpression') return node.type === 'ChainExpression';
  return node.callee.type === 'Identifier' && node.callee !== part && [OWN, RECORDED].includes(node.callee.name);
}

/** The expression that assigns to a node, if one does. */
function assignerOf(syntax: Syntax, node: AnyNode): AnyNode | undefined {
  const parent = syntax.parentOf(node);
  if ('left' in parent) return parent.left === node && !/^(Binary|Logical)/.test(parent.type) ? parent : undefined;
  if (parent.type === 'Property')
    return syntax.parentOf(parent).type === 'ObjectPattern' && parent.value === node ? parent : undefined;
  const isDeletion = parent.type === 'UnaryExpression' && parent.operator === 'delete';
  return isDeletion || /^(UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type) ? parent : undefined;
}

function resultOf(syntax: Syntax, write: AnyNode, method = ''): Use['result'] {
  const parent = syntax.parentOf(write);
  // With `??=` and its kin, what was there decides whether the right side is evaluated.
  if (write.type === 'AssignmentExpression' && /^(=|..=)$/.test(write.operator))
    return write.operator === '=' ? 'unused' : 'used';
  if (passesOn(parent, write)) return resultOf(syntax, parent, method);
  const isVoid = parent.type === 'UnaryExpression' && parent.operator === 'void';
  if (isVoid || parent.type === 'ExpressionStatement' || parent.type === 'SequenceExpression') return 'unused';
  if (parent.type !== 'ArrowFunctionExpression') return 'used';
  // A short arrow function returns what `push` gives only by the way.
  return /^(push|add|set)$/.test(method) ? 'unused' : syntax.isInFunction(parent) ? 'used' : 'returned';
}

function isSetterArgument(parent: AnyNode, node: AnyNode): boolean {
  if (parent.type !== 'CallExpression' || parent.arguments[0] !== node || parent.callee.type !== 'MemberExpression')
    return false;
  const { callee } = parent;
  const [inner] = callee.object.type === 'CallExpression' ? callee.object.arguments : [];
  return isSetter(
    inner && passesOn(callee.object, inner) ? { ...callee, object: inner as typeof callee.object } : callee,
  );
}

/** What is done with an expression and its members. `depth` counts those that lead to what is changed. */
function useOf(syntax: Syntax, root: AnyNode): Omit<Use, 'name'> & { readonly depth: number } {
  const keys: (string | undefined)[] = [];
  let node = root;
  let parent = syntax.parentOf(node);
  for (; ; parent = syntax.parentOf((node = parent))) {
    if (parent.type === 'MemberExpression' && parent.object === node) keys.push(keyOf(parent));
    else if (!passesOn(parent, node)) break;
  }
  const use = (write: Use['write'], by: AnyNode, named = keys): ReturnType<typeof useOf> => {
    const cut = named.indexOf(undefined);
    return {
      path: (cut < 0 ? named : named.slice(0, cut)) as string[],
      write: write === 'method' && cut >= 0 ? 'object' : write,
      assigned: named === keys ? undefined : keys.at(-1),
      result: write ? resultOf(syntax, by, keys.at(-1)) : 'used',
      isCompared:
        cut < 0 && (by.type.startsWith('Switch') || (by.type === 'BinaryExpression' && /^[!=]=/.test(by.operator))),
      depth: named.length - Number(write === 'method'),
    };
  };
  const assigner = assignerOf(syntax, node);
  if (assigner) return use(keys.length === 0 ? 'variable' : 'object', assigner, keys.slice(0, -1));
  if (syntax.isCallee(node) && MUTATORS.test(keys.at(-1) ?? '')) return use('method', parent);
  return use(isSetterArgument(parent, node) ? 'object' : undefined, parent);
}

function parsed(text: string): Syntax | undefined {
  const options = { allowImportExportEverywhere: true, allowSuperOutsideMethod: true, checkPrivateFields: false };
  // It is a function, a class or a method.
  for (const whole of [`(${text})`, `({${text}})`]) {
    try {
      return new Syntax(whole, options);
    } catch {
      continue;
    }
  }
  return undefined;
}

function analyse(text: string): Uses | undefined {
  const syntax = parsed(text);
  if (!syntax) return undefined;
  const uses = new Map<string, Use>();
  let changesInPlace = false;
  for (const node of syntax.nodes) {
    const reference = syntax.referenceAt(node);
    const isCall = node.type === 'CallExpression' && !node.arguments.some((part) => passesOn(node, part));
    if (!reference && node.type !== 'ThisExpression' && !isCall) continue;
    const { depth, ...use } = useOf(syntax, node);
    const isItself =
      reference?.resolved?.defs[0]?.node === syntax.nodes[2] && reference.resolved.defs[0].type !== 'Parameter';
    const name = isItself ? ITSELF : isCall || reference?.resolved ? undefined : (reference?.identifier.name ?? 'this');
    if (name !== undefined) uses.set(JSON.stringify([name, use]), { name, ...use });
    const { init } = (reference?.resolved?.defs[0]?.node ?? {}) as { init?: AnyNode };
    const isOwn = depth === 0 && isFresh(isCall ? node : init);
    if (!isOwn && (!name || name === 'this') && use.write && use.write !== 'variable') changesInPlace = true;
  }
  const imports = syntax.nodes.some(({ type }) => type === 'ImportExpression');
  return { uses: [...uses.values()], changesInPlace, imports };
}

const known = new Map<string, Uses | undefined>();

/** Undefined for a native or a bound function, which has no text. */
export function usesOf(code: object): Uses | undefined {
  const text = Function.prototype.toString.call(code);
  if (!known.has(text)) known.set(text, analyse(text));
  return known.get(text);
}
