// The files that `init` writes.

import { basename, dirname, relative, sep } from 'node:path';
import { some } from '../base/text.ts';
import { eventsOf, hasPromiseActors } from './chart.ts';
import { Code, isName, key, literal, members, remark, returning } from './code.ts';
import { type Draft, type DraftNode, hasFields, mostEvents, type Server, type Stub, type Unknown } from './draft.ts';
import { EMPTY } from './guess.ts';

/** Marks each place that is for the user to fill in. */
export const MARK = '// TODO:';

const PAGE = 'https://app.test';

const OF_STATEQUAKE = ['choose', 'defineScenario', 'fromModule', 'InputError', 'neverStuck', 'probe', 'service'];
const OF_XSTATE = ['type AnyStateMachine', 'fromCallback', 'fromPromise'];

/** Whether a scenario can import something under this name. */
export const isFreeName = (name: string): boolean =>
  isName(name) &&
  ![...OF_STATEQUAKE, ...OF_XSTATE, 'fc', 'logic', 'Response', 'URL', 'Date', 'Error', 'Object'].includes(name);

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

/** The name by which both TypeScript and vitest find a file. */
const importable = (path: string): string => path.replace(/\.([cm]?)tsx?$/, '.$1js');

const indented = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => line.split('\n')).map((it) => `  ${it}`);
const block = (open: string, lines: readonly string[], close: string): string =>
  [open, ...indented(lines), close].join('\n');
const todo = (what: string): string => `${MARK} ${what}`;
const failed = (why: string): string => `It led to this, which is a bug if the guess was right: ${remark(why)}`;

/** With `isLearning`, stand-ins take the place of the guesses. Those for inputs and payloads come from the probe itself. */
class ScenarioText extends Code {
  private readonly isTyped: boolean;
  private readonly path: string;

  constructor(
    private readonly draft: Draft,
    private readonly isLearning: boolean,
  ) {
    super();
    this.isTyped = isTypeScript(draft.file);
    const path = relative(dirname(draft.file), draft.module).replaceAll(sep, '/');
    this.path = path.startsWith('../') ? path : `./${path}`;
  }

  get text(): string {
    const { name, nodes, servers, strangers, omissions, obstacle, times } = this.draft;
    const idle = (id: string): string =>
      `${key(id)}: { machine: ${this.idle()} }, ${todo('the real actor that goes by this id')}`;
    const workload = nodes.flatMap((node) => (node.machine ? this.workload(node) : []));
    const all = [
      ...nodes.map((node) => this.node(node)),
      ...strangers.map(idle),
      ...servers.map((server) => this.server(server)),
      ...omissions.map((omission) => todo(remark(omission, 240))),
    ];
    const fields = [
      `name: ${literal(name)},`,
      block('nodes: {', all, '},'),
      ...(workload.length > 0 ? [block('workload: [', workload, '],')] : []),
      ...this.faults(),
      `horizon: ${times.horizon},`,
      `properties: [${this.use('neverStuck')}()],`,
    ];
    const refusal = `Fill in the places that are marked in ${basename(this.draft.file)}.`;
    const stop = !this.isLearning &&
      obstacle && [
        todo(`fill in the other places, and take out the next line. ${failed(obstacle)}`),
        `throw new ${this.use('InputError')}(${literal(refusal)});`,
        '',
      ];
    const body = block(`export default ${this.use('defineScenario')}({`, fields, '});');
    return [...this.imports(), '', ...(stop || []), body, ''].join('\n');
  }

  private imports(): string[] {
    const { needs, draft } = this;
    const from = (names: readonly string[], module: string): string[] =>
      names.length > 0 ? [`import { ${names.join(', ')} } from ${literal(module)};`] : [];
    const needed = (names: readonly string[]): string[] => names.filter((name) => needs.has(name));
    const own = [...new Set(draft.nodes.map(({ source }) => source.path[0]))];
    const path = importable(this.path);
    return [
      ...(needs.has('fc') ? ["import * as fc from 'fast-check';"] : []),
      ...from(needed(OF_STATEQUAKE), 'statequake'),
      ...from(needed(OF_XSTATE), 'xstate'),
      ...(draft.isImported && own.includes('default') ? [`import logic from ${literal(path)};`] : []),
      ...(draft.isImported
        ? from(
            own.filter((name) => name !== 'default'),
            path,
          )
        : []),
      ...(!draft.isImported && this.isTyped ? [`import type * as App from ${literal(path)};`] : []),
    ];
  }

  /** A guess holds only what the machine reads, which may be less than its type asks for. */
  private untyped(code: string): string {
    return this.isTyped ? `${/^(async |\()/.test(code) ? `(${code})` : code} as never` : code;
  }

  private guessed(unknown: Unknown, mayChoose: boolean): string {
    if (this.isLearning) return `${this.use('probe')}.standIn(${this.draft.unknowns.indexOf(unknown)})`;
    return this.value(unknown.guess ?? EMPTY, mayChoose);
  }

  private idle(): string {
    return `${this.use('fromCallback')}(() => {})`;
  }

  private node(node: DraftNode): string {
    const { isImported, isPage } = this.draft;
    const { id, source, input, stubs } = node;
    const { path, call, isActor } = source;
    const start = isImported
      ? (path[0] === 'default' ? 'logic' : path[0]) + members(path.slice(1))
      : `app${members(path)}`;
    const args = call?.args.map((arg) => this.untyped(this.guessed(arg, false)));
    const called = call ? `${start}(${args!.join(', ')})${members(call.path)}` : start;
    // The module's own actor would run beside the node's.
    const found = isActor ? `${called}.stop().logic` : called;
    const logic = node.machine ? this.provided(found, stubs, 0) : `${this.use('probe')}.look(${found})`;
    const pick = `(app${this.isTyped ? ': typeof App' : ''}) => ${logic}`;
    const fields = [
      ...(args?.length ? [todo(`the real arguments of ${remark(path.at(-1)!)}, in place of this guess`)] : []),
      `machine: ${isImported ? logic : `${this.use('fromModule')}(${literal(this.path)}, ${pick})`},`,
      ...(input.shape.isBlank || this.isLearning
        ? []
        : [`input: ${this.untyped(this.guessed(input, false))}, ${todo('a real input, in place of this guess')}`]),
      ...(node.hasExited ? [`mayExit: true, ${todo('take this out if its process.exit is a failure')}`] : []),
      ...(isPage ? [`origin: ${literal(PAGE)},`] : []),
    ];
    const line = `${key(id)}: { ${fields.join(' ').slice(0, -1)} },`;
    return line.length > 100 || line.includes(MARK) ? block(`${key(id)}: {`, fields, '},') : line;
  }

  /** `stubs` are those of a machine that is `depth` below the node's own, and of its children. */
  private provided(machine: string, stubs: readonly Stub[], depth: number): string {
    if (stubs.length === 0) return machine;
    const children = [...new Set(stubs.flatMap(({ path }) => path[depth] ?? []))].map((name) => {
      const child = `${machine}.implementations.actors${members([name])}`;
      const typed = this.isTyped ? `(${child} as ${this.use('type AnyStateMachine').slice(5)})` : child;
      const below = stubs.filter(({ path }) => path[depth] === name);
      return `${key(name)}: ${this.provided(typed, below, depth + 1)}${this.isTyped ? ' as never' : ''},`;
    });
    const groups = (['actors', 'actions', 'guards', 'delays'] as const).flatMap((kind) => {
      const own = stubs.filter((stub) => stub.kind === kind && stub.path.length === depth);
      const lines = [...own.map((stub) => this.stub(stub)), ...(kind === 'actors' ? children : [])];
      return lines.length > 0 ? block(`${kind}: {`, lines, '},') : [];
    });
    return block(`${machine}.provide({`, groups, '})');
  }

  private stub({ kind, name, result, why }: Stub): string {
    const withdrawal = result?.withdrawal;
    const gives = result && !withdrawal ? returning(this.guessed(result, true)) : undefined;
    const code =
      kind === 'actors'
        ? this.untyped(gives ? `${this.use('fromPromise')}(async () => ${gives})` : this.idle())
        : kind === 'delays'
          ? '1000'
          : `() => ${kind === 'guards' ? this.value(result!.guess!, true) : '{}'}`;
    const note = withdrawal
      ? `a promise actor with a real result. One was guessed. ${failed(withdrawal)}`
      : why
        ? `a better stub. The real one could not run: ${remark(why)}`
        : `the real ${kind.slice(0, -1)}, or a better stub`;
    return `${key(name)}: ${code}, ${todo(note)}`;
  }

  private server({ id, origin, answers, hasSockets, isUnused }: Server): string {
    const handlers = [
      ...(this.isLearning ? [`fetch: (request) => ${this.use('probe')}.answer(${literal(id)}, request),`] : []),
      ...(!this.isLearning && (answers.size > 0 || !hasSockets) ? this.fetchHandler(answers) : []),
      ...(hasSockets || this.isLearning
        ? [`socket: () => {}, ${todo('what the server says on its socket, as in (ws) => ws.send(…)')}`]
        : []),
    ];
    const fields = [`origin: ${literal(origin)},`, block('start: () => ({', handlers, '}),')];
    if (!isUnused) return block(`${key(id)}: ${this.use('service')}({`, fields, '}),');
    return todo(`a service for ${remark(origin)}, once a run gets as far as calling it`);
  }

  private fetchHandler(answers: Server['answers']): string[] {
    const routes = new Map<string, string[]>();
    for (const [route, answer] of answers) {
      const code = answer.withdrawal ? 'Response.error()' : `Response.json(${this.guessed(answer, true)})`;
      routes.set(code, [...(routes.get(code) ?? []), route]);
    }
    const withdrawal = [...answers.values()].map((answer) => answer.withdrawal).find(Boolean);
    const asked = answers.size > 0 ? ` to ${remark(some([...answers.keys()], 6))}` : '';
    const note = todo(`the real answers${asked}${withdrawal ? `. One was guessed. ${failed(withdrawal)}` : ''}`);
    if (routes.size <= 1) return [note, `fetch: () => ${[...routes.keys()][0] ?? 'Response.json({})'},`];
    const [[usual]] = [...routes].toSorted((a, b) => b[1].length - a[1].length);
    const all = [...routes].flatMap(([code, names]) => names.map((route) => ({ route, code })));
    const cases = all
      .filter(({ route }) => all.some((other) => other.code !== usual && route.startsWith(other.route)))
      .toSorted((a, b) => b.route.length - a.route.length)
      .map(({ route, code }) => `if (asked.startsWith(${literal(route)})) return ${code};`)
      .concat(`return ${usual};`);
    return [
      note,
      block('fetch: ({ method, url }) => {', ['const asked = `${method} ${new URL(url).pathname}`;', ...cases], '},'),
    ];
  }

  private workload(node: DraftNode): string[] {
    const { hints, hasFastCheck, times } = this.draft;
    let [listed, isExact] = [0, true];
    const lines = [...node.events].flatMap(([type, { payload, sender, isRefused }]) => {
      if (sender === 'sent within') return [];
      const guess = (!this.isLearning && payload.guess) || EMPTY;
      const { withdrawal } = payload;
      const why = withdrawal
        ? `${hasFields(payload) ? 'a real payload' : 'list it once the other places are filled in'}. ${failed(withdrawal)}`
        : sender === 'meant to be'
          ? 'the machine or a child sends this, but did so in no run. List it if it also comes from outside'
          : isRefused &&
            `no run took it. List it ${hasFields(payload) ? 'with a real payload, ' : ''}once the other places are filled in`;
      if (why) return `// ${remark(key(type))}: ${remark(new Code().value(guess, false), Infinity)}, ${todo(why)}`;
      listed++;
      isExact &&= hints.hasTypes ? hints.payloadOf(type) !== undefined : true;
      const notes = [
        ...(hasFields(payload) ? ['real payloads, in place of this guess'] : []),
        ...(sender === 'both' ? ['take it out if only the machine itself sends it'] : []),
      ];
      const mark = notes.length > 0 ? ` ${todo(notes.join('; '))}` : '';
      return `${key(type)}: ${this.payload(guess, hasFastCheck)},${mark}`;
    });
    for (const type of eventsOf(node.machine!).filter((it) => it.endsWith('*')))
      lines.push(todo(`any further events that a user sends, and that ${remark(literal(type))} takes`));
    if (lines.length === 0) return [];
    const events = block('{', lines, '}');
    const fields = [`to: ${literal(node.id)},`, `at: [0, ${times.at}],`, `max: ${mostEvents(node)},`];
    const entry = block('{', [...fields, `events: ${isExact ? events : this.untyped(events)},`], '},');
    return [listed > 0 ? entry : entry.replace(/^/gm, '// ')];
  }

  private faults(): string[] {
    const { faults = [], error, times, nodes } = this.draft;
    if (faults.length === 0 && nodes.some(({ machine }) => machine && hasPromiseActors(machine))) {
      const both = `reject: { max: 2 }, stall: { max: 1, by: [1, ${times.stall}] }`;
      return [`// faults: { ${both} }, ${todo('list these once a run gets as far as a promise actor')}`];
    }
    const isGuessed = hasFields(error) && !this.isLearning;
    const made = this.isLearning
      ? this.guessed(error, true)
      : isGuessed && `Object.assign(new Error('It failed.'), ${this.guessed(error, true)})`;
    const reject = `reject: { max: 2${made ? `, error: () => ${made}` : ''} },`;
    const lines = [
      ...(!faults.includes('reject')
        ? []
        : error.withdrawal
          ? [`// ${remark(reject, Infinity)} ${todo(`the real error. ${failed(error.withdrawal)}`)}`]
          : [isGuessed ? `${reject} ${todo('the real error, in place of this guess')}` : reject]),
      ...(faults.includes('stall') ? [`stall: { max: 1, by: [1, ${times.stall}] },`] : []),
    ];
    return lines.length > 0 ? [block('faults: {', lines, '},')] : [];
  }
}

export const scenarioText = (draft: Draft, isLearning = false): string => new ScenarioText(draft, isLearning).text;

/** `runs` is given if the usual number would take too long. */
export function testText({ name, file }: Draft, runs: number | undefined): string {
  return `import { assertScenario } from 'statequake';
import { test } from 'vitest';
import scenario from ${literal(`./${importable(basename(file))}`)};

test(${literal(`${name} neither throws nor gets stuck`)}, { timeout: 300_000 }, async () => {
  await assertScenario(scenario${runs === undefined ? '' : `, { runs: ${runs} }`});
});
`;
}
