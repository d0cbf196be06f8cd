// What is added to the code of a scenario's own file, so that each node can have its own of what that file imports.

import type { AnyNode, Identifier } from 'acorn';
import type { Edits } from './edits.ts';
import { OWN, RECORDED } from './rewrite.ts';
import { isSetter, type Syntax } from './syntax.ts';

/** Whether a variable always holds a function that is written in this file. */
function isOwnFunction(syntax: Syntax, node: Identifier): boolean {
  const definition = syntax.referenceAt(node)?.resolved?.defs[0];
  const made = definition?.type === 'Variable' && (definition.node as { init?: AnyNode }).init;
  return definition?.type === 'FunctionName' || definition?.type === 'ClassName' || (!!made && 'params' in made);
}

/** Whether an expression could be something that was imported, and can be put in brackets without a change of meaning. */
function mayBeImported(syntax: Syntax, node: AnyNode): boolean {
  if (node.type === 'Identifier') return !!syntax.referenceAt(node)?.resolved?.defs[0] && !isOwnFunction(syntax, node);
  for (let link: AnyNode = node; link.type === 'MemberExpression' || link.type === 'CallExpression';) {
    if (link.optional) return false;
    link = link.type === 'MemberExpression' ? link.object : link.callee;
  }
  return /^(Member|Call|New|Await|Array)Expression$/.test(node.type);
}

/**
 * Passes each function that is called, and each object whose member is called or set, through `RECORDED`. Passes each
 * variable that a closure reads through `OWN`.
 */
export function addHooks(syntax: Syntax, edits: Edits, node: AnyNode): void {
  const record = (part: AnyNode, isClass = false): void => {
    if (mayBeImported(syntax, part)) edits.wrap(part, `${isClass ? '(' : ''}${RECORDED}(`, isClass ? '))' : ')');
  };
  const recordOwnerOf = (part: AnyNode): void => {
    if (part.type !== 'MemberExpression' || part.property.type === 'PrivateIdentifier') return;
    if (isSetter(part)) edits.wrap(part.object, `${RECORDED}(`, ')');
    else record(part.object);
  };
  if (node.type === 'AssignmentExpression') recordOwnerOf(node.left);
  else if (node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete'))
    recordOwnerOf(node.argument);
  else if (node.type === 'NewExpression') record(node.callee, true);
  else if (node.type === 'CallExpression' && node.callee.type === 'MemberExpression') recordOwnerOf(node.callee);
  else if (node.type === 'CallExpression') record(node.callee);
  else if (node.type === 'Identifier') {
    const reference = syntax.referenceAt(node);
    const variable = reference?.resolved;
    const isCaptured = variable && variable.scope.variableScope !== reference.from.variableScope;
    if (!isCaptured || reference.isWrite() || variable.defs[0]?.type === 'ImportBinding') return;
    if (!mayBeImported(syntax, node)) return;
    const parent = syntax.parentOf(node);
    const key = parent.type === 'Property' && parent.shorthand ? `${node.name}: ` : '';
    let callee: AnyNode = node;
    while (syntax.parentOf(callee).type === 'MemberExpression') callee = syntax.parentOf(callee);
    const isClass = syntax.parentOf(callee).type === 'NewExpression' && syntax.isCallee(callee);
    edits.wrap(node, `${key}${isClass ? '(' : ''}${OWN}(`, isClass ? '))' : ')');
  }
}
