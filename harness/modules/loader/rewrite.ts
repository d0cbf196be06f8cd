// Turns the code of a module into the body of a function, which can then be called once for each node. An import
// becomes a read of a namespace, and an export becomes a getter, so bindings stay live and cycles work.

import type { AnyNode, Identifier, Literal } from 'acorn';
import { Edits } from './edits.ts';
import type { Syntax } from './syntax.ts';

/** The parameters through which compiled code reaches its loader. */
export const [MODULE, IS_INSTANCE, OWN, RECORDED] = ['$module$', '$is$', '$own$', '$recorded$'];
const DEFAULT = '$default$';

/** What a module imports from another. Without `names`, it takes the whole namespace. */
export interface Request {
  readonly specifier: string;
  readonly names: readonly string[] | undefined;
}

const nameOf = (node: Identifier | Literal): string => (node.type === 'Identifier' ? node.name : String(node.value));
const member = (object: string, name: string): string =>
  /^[a-z_$][\w$]*$/i.test(name) ? `${object}.${name}` : `${object}[${JSON.stringify(name)}]`;

export class Rewrite {
  readonly edits: Edits;
  readonly requests: Request[] = [];
  hasAwait = false;
  /** Whether it has any of the syntax that only an ES module may have. */
  isModule = false;
  /** What takes the place of each imported name. */
  private readonly imported = new Map<string, string>();
  private readonly exported = new Map<string, string>();
  private readonly classes: string[] = [];
  private imports = '';
  private isLazy: boolean | undefined = undefined;

  /** In a package that `hasNoEffects`, a module that is only passed on is loaded when it is first read, as by a bundler. */
  constructor(
    private readonly syntax: Syntax,
    private readonly hasNoEffects: () => boolean,
  ) {
    this.edits = new Edits(syntax.text);
    for (const statement of syntax.program.body) this.link(statement);
  }

  /** Returns an expression for the namespace. */
  private request(source: Literal, names: Request['names'], isPassedOn = false): string {
    const specifier = String(source.value);
    const index = this.requests.push({ specifier, names }) - 1;
    if (isPassedOn && (this.isLazy ??= this.hasNoEffects())) return `${MODULE}.request(${index})`;
    const variable = `_${/(\w*)(\.\w+)?$/.exec(specifier)![1]}$${index}`;
    this.imports += `const ${variable} = ${MODULE}.request(${index});`;
    return variable;
  }

  private link(node: AnyNode): void {
    const { edits, syntax, exported } = this;
    const declared = ('declaration' in node && node.declaration) || node;
    if (declared.type === 'ClassDeclaration' && declared.id) this.classes.push(declared.id.name);
    for (const { id, init } of declared.type === 'VariableDeclaration' ? declared.declarations : [])
      if (init?.type === 'ClassExpression' && id.type === 'Identifier') this.classes.push(id.name);
    if (!/^(Import|Export)/.test(node.type)) return;
    this.isModule = true;

    if (node.type === 'ImportDeclaration') {
      const names = node.specifiers.map((one) =>
        'imported' in one ? nameOf(one.imported) : one.type === 'ImportDefaultSpecifier' ? 'default' : '*',
      );
      const namespace = this.request(
        node.source,
        names.includes('*') ? undefined : names,
        names.length > 0 && syntax.usesOfNamesIn(node).every((use) => syntax.parentOf(use).type === 'ExportSpecifier'),
      );
      node.specifiers.forEach(({ local }, i) =>
        this.imported.set(local.name, names[i] === '*' ? namespace : member(namespace, names[i])),
      );
    } else if (node.type === 'ExportAllDeclaration') {
      const namespace = this.request(node.source, undefined, true);
      if (node.exported) exported.set(nameOf(node.exported), namespace);
      else this.imports += `${MODULE}.exportAll(${this.requests.length - 1}, () => ${namespace});`;
    } else if (node.type === 'ExportNamedDeclaration') {
      const namespace = node.source && this.request(node.source, undefined, true);
      for (const { local, exported: as } of node.specifiers)
        exported.set(nameOf(as), namespace ? member(namespace, nameOf(local)) : nameOf(local));
      for (const name of node.declaration ? syntax.namesDeclaredBy(declared) : []) exported.set(name, name);
    } else if (declared.type.endsWith('Declaration') && 'id' in declared && declared.id) {
      exported.set('default', syntax.namesDeclaredBy(declared)[0]);
    } else {
      exported.set('default', DEFAULT);
      const { start } = node;
      edits.replace({ start, end: syntax.text.indexOf('default', start) + 'default'.length }, `;const ${DEFAULT} =`);
      return edits.wrap(node, '', ';');
    }
    edits.replace({ start: node.start, end: declared === node ? node.end : declared.start }, ';');
  }

  /**
   * Rewrites the expressions. With `crossesLoads`, `instanceof` knows a class from another load of its module. `more`
   * is shown each node first.
   */
  expressions(crossesLoads: boolean, more?: (node: AnyNode) => void): void {
    const { edits, syntax } = this;
    const statementStarts = new Set<number>();
    for (const node of syntax.nodes) {
      more?.(node);
      if (node.type === 'Identifier') this.identifier(node, more !== undefined, statementStarts);
      else if (node.type === 'ExpressionStatement') {
        const parent = syntax.parentOf(node);
        if (parent.type === 'SwitchCase' || ('body' in parent && Array.isArray(parent.body)))
          statementStarts.add(node.start);
      } else if (node.type === 'ImportExpression')
        edits.replace({ start: node.start, end: node.start + 'import'.length }, `${MODULE}.import`);
      else if (node.type === 'MetaProperty' && node.meta.name === 'import') {
        edits.replace(node, `${MODULE}.meta`);
        this.isModule = true;
      } else if (node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await)) {
        if (!syntax.isInFunction(node)) this.hasAwait = this.isModule = true;
      } else if (node.type === 'BinaryExpression' && node.operator === 'instanceof' && crossesLoads) {
        const start = syntax.text.lastIndexOf('instanceof', node.right.start - 'instanceof'.length);
        edits.wrap(node, `${IS_INSTANCE}(`, ')');
        edits.replace({ start, end: start + 'instanceof'.length }, ',');
      }
    }
  }

  private identifier(node: Identifier, calleesAreWrapped: boolean, statementStarts: ReadonlySet<number>): void {
    const { edits, syntax } = this;
    const parent = syntax.parentOf(node);
    if (syntax.referenceAt(node)?.resolved?.defs[0]?.type !== 'ImportBinding' || parent.type === 'ExportSpecifier')
      return;
    const read = this.imported.get(node.name)!;
    if (parent.type === 'Property' && parent.shorthand) edits.replace(node, `${node.name}: ${read}`);
    else if (!syntax.isCallee(node) || calleesAreWrapped) edits.replace(node, read);
    // The namespace must not be the call's `this`, and the line before may lack its semicolon.
    else edits.replace(node, `${statementStarts.has(node.start) ? ';' : ''}(0, ${read})`);
  }

  /** The code of the function. Its body is a block, so that it may declare a name that is also a parameter. */
  finish(parameters: readonly string[], isModule: boolean): string {
    const { edits, syntax, imported } = this;
    const getters = [...this.exported].map(
      ([name, local]) => `get ${JSON.stringify(name)}() { return ${imported.get(local) ?? local}; }`,
    );
    const head = isModule
      ? `'use strict'; { ${MODULE}.export({ __proto__: ${MODULE}.namespaceKind, ${getters.join()} }); ${this.imports}`
      : 'return (() => {';
    const tail = `\n;${MODULE}.declare([${this.classes.join()}]); }${isModule ? '' : ')();'}`;
    if (syntax.text.startsWith('#!')) edits.replace({ start: 0, end: 2 }, '//');
    edits.wrap({ start: 0, end: 0 }, `(${this.hasAwait ? 'async ' : ''}function (${parameters.join()}) {${head}`, '');
    return `${String(edits)}${tail}})`;
  }
}
