import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, constant, messageHistory, observer, replay, run, safety, service, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { columns, wrapLine } from '../../../harness/base/columns.ts';
import { bugs } from '../../bench/bugs/index.ts';
import { project, ROOT, scratch, statequake } from '../../support/cli.ts';
import { events, to, toy } from '../../support/toys.ts';
import { holder, set, told, untilEnd } from './story-kit.ts';

const witness = async (name: string, options = {}) => {
  const bug = bugs.find((candidate) => candidate.name === name);
  return (await run(bug.buggy, bug.witness, { width: Infinity, ...options })).story;
};

/** The names under "The state that broke it". */
const listed = (story: string) => story.split('broke it:')[1].match(/(?<=^ {2})\S+/gm);

describe('what changed', () => {
  test.each([
    [[], [0], 'x: [] → [ 0 ]'],
    [[1, 2], [1], 'x: [ 1, 2 ] → [ 1 ]'],
    [[1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7], 'x: 8 → 7 entries (loses 8)'],
    [[], Object.assign([], { 1: 'b' }), "x: [] → [ undefined, 'b' ]"],
    [['a', 'b'], ['b', 'c'], "x: [ 'a', 'b' ] → [ 'b', 'c' ]"],
    [[{ n: 1 }, { n: 2 }], [{ n: 1 }, { n: 3 }], 'x[1].n: 2 → 3'],
    [['a', 'b'], ['b', 'a'], "x: reordered to [ 'b', 'a' ]"],
    [{ k: 1 }, {}, 'x.k: 1 → none'],
    [{}, { p: 0, q: 0 }, 'x: {} → { p: 0, q: 0 }'],
    [new Map([['k', 1]]), new Map([['k', 2]]), 'x.k: 1 → 2'],
    [null, new Map([['k', [NaN]]]), "x: null → Map(1) { 'k' => [ NaN ] }"],
    [
      new Map([[1, 'a']]),
      new Map<unknown, string>([
        [1, 'a'],
        ['1', 'b'],
      ]),
      "x.'1': none → 'b'",
    ],
    [
      new Map(Object.entries({ a: 1, b: 2 })),
      new Map(Object.entries({ b: 2, a: 1 })),
      "x: reordered to Map(2) { 'b' => 2, 'a' => 1 }",
    ],
    [new Map([['k', 1]]), { k: 1 }, "x: Map(1) { 'k' => 1 } → { k: 1 }"],
    [new Set([1]), new Set([2]), 'x: Set(1) { 1 } → Set(1) { 2 }'],
    ['NaN', NaN, "x: 'NaN' → NaN"],
    [constant([1]), constant([-Infinity]), 'x[0]: 1 → -Infinity'],
    ['2', 2n, "x: '2' → 2n"],
    [new Date(0), new Date(NaN), 'x: 1970-01-01T00:00:00.000Z → Invalid Date'],
    [/a/, new TypeError('no'), 'x: /a/ → TypeError: no'],
    [Uint8Array.of(255), Int16Array.of(-1, 2), 'x: Uint8Array(0xff) → Int16Array(-1, 2)'],
    [`${'-'.repeat(90)}old`, `${'-'.repeat(90)}new`, "x: '…----------old' → '…----------new'"],
  ])('from %o to %o', async (before, after, text) => {
    const story = await told({ a: holder({ x: before }) }, { workload: [set(1, { x: after })] });
    expect(story).toContain(`from the workload | ${text}\n`);
  });

  test('in a child, in a service and in a restart', async () => {
    const parent = createMachine({
      invoke: { id: 'form', src: holder({ text: '' }) },
      on: { SET: { actions: ({ self, event }) => self.getSnapshot().children.form.send(event) } },
    });
    const db = service({ state: { rows: [] }, start: (state) => ({ receive: () => void state.rows.push(7) }) });
    const b = { machine: holder({ vote: null }), restart: () => undefined };
    const properties = [
      safety('no end', ({ nodes, step }) => step?.event.type !== 'END' || nodes.db.context.rows.length < 0),
    ];
    const workload = [set(1, { text: 'hi' }), set(2, {}, 'db'), set(3, { vote: 'a' }, 'b')];
    const faults = [{ kind: 'crash', node: 'b', at: 10, downFor: 5 }];
    const story = await told({ a: parent, db, b }, { workload, properties }, { faults });
    expect(story).toContain("| form's text: '' → 'hi'");
    expect(story).toContain('| rows: [] → [ 7 ]');
    expect(story).toContain("restarts | vote: 'a' → null");
  });
});

describe('which steps are told', () => {
  /** Sends its data to b every 20 ms. Its 7th turn also forgets it. */
  const gossip = createMachine({
    context: { tags: ['t'] },
    initial: 'on',
    states: {
      on: {
        after: {
          20: {
            target: 'on',
            reenter: true,
            actions: [
              assign({ tags: ({ context }) => (Date.now() === 140 ? [] : context.tags) }),
              to('b', ({ context }) => ({ type: 'SET', data: context })),
            ],
          },
        },
      },
    },
  });

  test.each([false, true])('the one heartbeat that changes something (with messageHistory: %s)', async (isRead) => {
    const done = ({ nodes, read }) => (!isRead || read(messageHistory).length > 0) && nodes.b.context.tags.length > 0;
    const rest = { observers: [messageHistory], properties: [termination('kept', { done })] };
    const story = await told({ a: gossip, b: holder({ tags: ['t'] }) }, rest);
    expect(story.match(/\d+(?= ms +a +timer)/g)).toEqual(['140']);
    expect(story.match(/\d+(?= ms +b +gets)/g)).toEqual(['145']);
  });

  test('every step of the history behind an observer’s verdict, though no node changes', async () => {
    const history = observer(
      () => ({ seen: [], isFine: true }),
      (state, { step }) => {
        if (step?.event.type === 'READ') state.isFine = state.seen.push(step.event.n) < 6;
      },
    );
    const workload = [1, 2, 3, 4, 5, 6].map((n) => ({ at: n, to: n < 6 ? 'c' : 'd', event: { type: 'READ', n } }));
    const properties = [safety('fine', ({ read }) => read(history).isFine)];
    const nodes = { a: holder(), c: holder(), d: holder() };
    const story = await told(nodes, { workload, observers: [history], properties });
    expect(story.match(/(?<=READ { n: )\d/g)).toEqual(['1', '2', '3', '4', '5', '6']);
    expect(story).toMatch(/observer +{ isFine: false, seen: \[ 1, 2, 3, 4, 5, 6 ] }/);
  });

  test.each([
    ['raft:vote-not-persisted', /s3 +restarts.*votedFor: 's2' → undefined[^]*s2 +gets VOTE.*→ leader/],
    ['raft:stale-append-truncates', /committed: 0 → 1[^]*s2 +gets APPEND.*fault 2.*log: .* → \[]/],
    ['paxos:promise-not-persisted', /a2 +restarts \| promised: 12 → 0/],
    ['abd:stores-without-comparing', /r\d +gets STORE.*'c1.14' → 'c1.13'/],
    ['lease:extend-on-duplicate', /grantor +gets RENEW.*fault 1.*seq: 27 → 17/],
  ])('the mistake of %s', async (name, mistake) => {
    const story = await witness(name);
    expect(story).toMatch(mistake);
    expect(story).not.toMatch(/PING|less weight/);
  });
});

describe('the violators come first', () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l'];
  const values = ({ nodes }) => ids.map((id) => nodes[id].context.n);

  test.each([
    ['one that a loop stops at', ['k'], (world) => ids.every((id) => world.nodes[id].context.n < 50)],
    ['several, where all are read', ['c', 'f'], (world) => values(world).filter((n) => n >= 50).length === 0],
    ['two that may not both be', ['b', 'j'], (world) => values(world).filter((n) => n >= 50).length < 2],
  ])('%s', async (_, violators, done) => {
    const nodes = Object.fromEntries(ids.map((id, n) => [id, holder({ n: violators.includes(id) ? 50 + n : n })]));
    const story = await told(nodes, { properties: [termination('small', { done })] });
    expect(listed(story).slice(0, violators.length).toSorted()).toEqual(violators);
  });
});

test('one violator among hundreds comes first', async () => {
  const ids = ['a', ...Array.from({ length: 300 }, (_, n) => `n${n}`)];
  const machine = holder({ n: 0 });
  const done = ({ nodes }) => ids.filter((id) => nodes[id].context.n > 0).length === 0;
  const rest = { workload: [set(1, { n: 1 }, 'n123')], properties: [termination('zero', { done })] };
  expect(listed(await told(Object.fromEntries(ids.map((id) => [id, machine])), rest))[0]).toBe('n123');
});

describe('local clocks', () => {
  const stamper = createMachine({
    context: { at: 0 },
    initial: 'on',
    on: { SET: { actions: assign({ at: () => Date.now() }) }, END: {} },
    states: { on: { after: { 110: 'off' } }, off: {} },
  });
  const rest = { workload: [set(200, {})], clockOffset: undefined };

  test('are not shown when they are right, or when no code reads them', async () => {
    const story = await told({ a: stamper }, rest);
    expect(story).toContain('| at: 0 → T+200\n');
    expect(story).not.toContain('its clock');
    expect(await told({ a: { machine: holder(), clockOffset: 30 }, b: holder() }, rest)).not.toContain('its clock');
  });

  test('are shown where they drift', async () => {
    const story = await told({ a: stamper }, rest, { faults: [{ kind: 'drift', node: 'a', rate: 0.1 }] });
    expect(story).toMatch(/100 ms +a +timer after 110 → off \| its clock: T\+110, 10 ms ahead/);
    expect(story).toContain('at: 0 → T+220; its clock: T+220, 20 ms ahead');
  });

  test('are shown after a jump, and where offsets differ', async () => {
    const faults = { jump: { max: 1, by: [-100, 100] } };
    const jump = { faults: [{ kind: 'jump', node: 'a', at: 150, by: -70 }] };
    expect(await told({ a: stamper }, { ...rest, faults }, jump)).toContain('its clock: T+130, 70 ms behind');
    const nodes = { a: { machine: stamper, clockOffset: 9000 }, b: stamper };
    expect(await told(nodes, { workload: rest.workload })).toContain('at: 0 → 9200; its clock: 9200\n');
  });
});

describe('width', () => {
  test.each([
    ['abc →', 5],
    ['日本語', 6],
    ['한글ｱ', 5],
    ['⚡', 2],
    ['👨‍👩‍👧🇳🇱❤️', 6],
    ['e\u0301', 1],
    ['👍🏽'.repeat(300), 600],
  ])('text %# takes its columns', (text, expected) => expect(columns(text)).toBe(expected));

  test('a path is never broken', () => {
    const path = `/home/${'deep/'.repeat(12)}machine.ts:10:5`;
    expect(wrapLine(`It threw in ${path} twice`, 40)).toEqual(['It threw in', `  ${path}`, '  twice']);
  });

  test.each([40, 72, undefined])('no line is wider than %s, whatever the names and the data', async (width) => {
    const node = `ノード${'n'.repeat(50)}`;
    const data = { text: '漢'.repeat(150), faces: '😀'.repeat(99), word: 'w'.repeat(300) };
    const workload = [set(1, data, node)];
    const properties = [safety('名'.repeat(80), ({ nodes }) => !nodes[node].context.text)];
    for (const full of [false, true]) {
      const story = await told({ a: holder(), [node]: holder() }, { workload, properties }, {}, { width, full });
      // All that is not ASCII here is wide, but for these two.
      const widths = story.split('\n').map((line) => line.replace(/[^ -~→…]/gu, 'xx').length);
      expect(Math.max(...widths)).toBeLessThanOrEqual(width ?? 100);
      expect(story).not.toMatch(/\p{Cs}/u);
      expect(story.replace(/\s/g, '').includes(data.word)).toBe(full);
    }
  });

  test('a width that is too small is refused', async () => {
    await expect(run(toy({ a: holder() }), {}, { width: 10 })).rejects.toThrow(/width.*from 40/s);
  });
});

describe('a full story', () => {
  const list = Array.from({ length: 200 }, (_, i) => i);
  const workload = [...list.slice(1, 60).map((n) => set(n, { n })), set(70, { list }), ...events({ 500: 'END' })];
  const scenario = toy({ a: holder({ n: 0, list: [] }) }, { workload, properties: untilEnd });

  test('has every step and every value, from check and from replay', async () => {
    const options = { full: true, width: Infinity };
    const { story, file } = (await check(scenario, { ...options, out: scratch(), runs: 1 })).violation;
    expect(story.match(/^ +\d+ ms +a /gm)).toHaveLength(workload.length + 1);
    expect(story).toContain(`list: [] → [ ${list.join(', ')} ]`);
    expect(story).not.toContain('…');
    expect((await replay(file, { scenario, ...options })).report).toBe(story);
    expect((await replay(file, { scenario })).report).toContain('and 197 more');
  });

  test('comes from --full, and the replay command stays whole', () => {
    const cwd = project({ 'payment.ts': readFileSync(join(ROOT, 'examples/payment.ts'), 'utf8') });
    const out = `${'long-'.repeat(25)}folder`;
    const checked = statequake(cwd, ['check', 'payment.ts', '--full', '--workers', '1', '--out', out]).stdout;
    expect(checked).toMatch(/What led to it \((\d+) of \1 steps\)/);
    const [, file] = /^Replay it: npx statequake replay (\S+\.json)$/m.exec(checked);
    expect(checked).toContain(statequake(cwd, ['replay', file, '--full']).stdout);
    expect(checked.split('\n').filter((line) => columns(line) > 100 && !line.includes(file))).toEqual([]);
  });
});
