// Small programs made of the platform's calls. A program is a list of phases, one after another, and each phase
// logs only what Node itself fixes, however slow the machine: a timer never races an immediate or the thread pool.

import fc from 'fast-check';

/** The source of a function that runs a program and resolves to its log. It is given `require`. */
export const RUNNER = `async (require, program) => {
  const lines = [];
  const als = new (require('node:async_hooks').AsyncLocalStorage)();
  const log = (...values) => void lines.push([...values.map(String), als.getStore()].join(' '));
  const attempt = async (code) => {
    try {
      log(await code());
    } catch (error) {
      log(error.name, error.code);
    }
  };
  const names = {
    log, attempt, als,
    timers: require('node:timers'),
    later: require('node:timers/promises'),
    promisify: require('node:util').promisify,
    nodeCrypto: require('node:crypto'),
    zlib: require('node:zlib'),
    EventEmitter: require('node:events'),
    hex: (bytes) => Buffer.from(bytes).toString('hex'),
  };
  await new (async () => {}).constructor(...Object.keys(names), program)(...Object.values(names));
  als.disable();
  return lines;
}`;

type Code = fc.Arbitrary<string>;

const pick = fc.constantFrom;
const fillIn = (template: Code, body: Code) => fc.tuple(template, body).map(([t, b]) => t.replaceAll('BODY', () => b));
const several = (code: Code, maxLength = 3) => fc.array(code, { minLength: 1, maxLength }).map((all) => all.join('\n'));

const SOON = [
  'process.nextTick(() => { BODY });',
  'process.nextTick((...args) => { log(args); BODY }, 1, 2);',
  'queueMicrotask(() => { BODY });',
  'Promise.resolve().then(() => { BODY });',
  'Promise.reject(1).catch(() => {}).finally(() => { BODY });',
  '(async () => { await 0; await Promise.resolve(); BODY })();',
  'als.run(LABEL, () => { BODY });',
  'new EventEmitter().once("e", () => { BODY }).emit("e");',
  '{ const t = new EventTarget(); t.addEventListener("e", () => { BODY }); t.dispatchEvent(new Event("e")); }',
  '{ const c = new AbortController(); c.signal.onabort = () => { BODY }; c.abort(); }',
];

const IMMEDIATE = [
  'setImmediate(() => { BODY });',
  '{ const i = setImmediate(function (arg) { log(this === i, arg, i.hasRef()); BODY }, 7); log(i.hasRef()); }',
  'timers.setImmediate(() => { BODY });',
  'later.setImmediate(3).then((value) => { log(value); BODY });',
  'later.scheduler.yield().then(() => { BODY });',
  'promisify(setImmediate)().then(() => { BODY });',
  'clearImmediate(setImmediate(() => { BODY }));',
  '{ const i = setImmediate(() => { BODY }); process.nextTick(() => i[Symbol.dispose]()); }',
  '{ let i; setImmediate(() => timers.clearImmediate(i)); i = setImmediate(() => { BODY }); }',
  '{ const c = new AbortController(); later.setImmediate(0, c).catch((e) => { log(e.name); BODY }); c.abort(); }',
];

const TIMER = [
  'setTimeout(() => { BODY }, DELAY);',
  '{ const t = setTimeout(function (...args) { log(this === t, args, t.hasRef()); BODY }, DELAY, 1, 2); }',
  '{ const t = timers.setTimeout(() => { BODY }, DELAY); log(t.unref().hasRef(), t.ref().hasRef()); }',
  'setInterval(function () { clearInterval(this); BODY }, DELAY);',
  'later.setTimeout(+(DELAY), 5).then((value) => { log(value); BODY });',
  'later.scheduler.wait(+(DELAY)).then(() => { BODY });',
  'promisify(setTimeout)(+(DELAY)).then(() => { BODY });',
  '(async () => { for await (const value of later.setInterval(+(DELAY), 6)) { log(value); BODY; break; } })();',
  'clearTimeout(setTimeout(() => { BODY }, DELAY));',
  'clearInterval(+setTimeout(() => { BODY }, DELAY));',
  'timers.clearTimeout(`${+setInterval(() => { BODY }, DELAY)}`);',
  'setTimeout(() => { BODY }, DELAY).close().refresh();',
  'setTimeout(() => { BODY }, DELAY)[Symbol.dispose]();',
  '{ let t; setTimeout(() => clearTimeout(t), DELAY); t = setTimeout(() => { BODY }, DELAY); }',
  '{ const t = setTimeout(() => { BODY }, DELAY); setTimeout(() => log(LABEL), DELAY); t.refresh(); }',
  '{ const c = new AbortController(); later.setTimeout(+(DELAY), 0, c).catch((e) => { log(e.name); BODY }); c.abort(); }',
];

/** The ways to ask for 1, 2 and 3 ms. */
const DELAYS = [
  ['1', '0', '-5', '1.9', '0.2', 'NaN', 'undefined', 'null', '"1"', '"soon"', '2 ** 31', 'Infinity'],
  ['2', '2.1', '2.9', '"2"'],
  ['3', '3.5', '[3]'],
];

function tree(templates: string[], depth: number): Code {
  const leaf = fc.constant('log(LABEL);');
  if (depth === 0) return leaf;
  const branch = fillIn(pick(...templates), tree(templates, depth - 1));
  return several(fc.oneof(leaf, { arbitrary: branch, weight: 4 })).map((code) => `log(LABEL); ${code}`);
}

const soon = tree(SOON, 2);

const immediates = tree([...SOON, ...IMMEDIATE, ...IMMEDIATE], 3).map(
  (code) => `${code}\nfor (let i = 0; i < 5; i++) await later.setImmediate();`,
);

/** Delays never get shorter, so a timer that was set later is due later. */
const timeouts = fc
  .tuple(
    ...DELAYS.map((spellings, index) => {
      const signal = `AbortSignal.timeout(${index + 1}).addEventListener("abort", (e) => { log(e.target.reason); BODY });`;
      const timer = fc
        .tuple(pick(...TIMER, signal), pick(...spellings), fc.boolean())
        .map(([code, delay, stored]) =>
          (stored ? `als.run(LABEL, () => { ${code} });` : code).replaceAll('DELAY', delay),
        );
      return several(fillIn(timer, soon), 4);
    }),
  )
  .map((groups) => `${groups.join('\n')}\nawait later.setTimeout(3);`);

const repeats = fillIn(
  pick(
    `await new Promise((done) => { let n = 0; const i = setInterval(() => {
       log('beat', ++n); BODY
       if (n < 3) setTimeout(() => log('between', n), 2); else { clearInterval(i); done(); }
     }, 2); });`,
    `await new Promise((done) => { let n = 0; const t = setTimeout(() => { BODY; if (++n < 3) t.refresh(); else done(); }); });`,
    `await new Promise((done) => setTimeout(() => {
       setTimeout(() => { log('timer'); done(); }); setImmediate(() => { BODY });
     }));`,
    `{ let due = false; setTimeout(() => (due = true), 2); while (!due) await later.setImmediate(); BODY }`,
    `{ const end = Date.now() + 2; while (Date.now() < end) await new Promise(setImmediate); BODY }`,
  ),
  soon,
);

const pool = fc
  .tuple(
    pick(
      'log(hex(await crypto.subtle.digest("SHA-256", Buffer.from(TEXT)))); BODY',
      'await attempt(() => crypto.subtle.digest("SHA-0", Buffer.from(TEXT))); BODY',
      'await new Promise((done) => nodeCrypto.pbkdf2(TEXT, "salt", 2, 8, "sha1", (e, key) => { log(!e, hex(key)); BODY; done(); }));',
      'log(hex(await promisify(nodeCrypto.hkdf)("sha256", "key", TEXT, "", 8))); BODY',
      'await new Promise((done) => nodeCrypto.randomBytes(5, (e, bytes) => { log(e, bytes.length); BODY; done(); }));',
      'await new Promise((done) => nodeCrypto.randomInt(4, 5, (e, n) => { log(e, n); BODY; done(); }));',
      'await als.run(LABEL, async () => { log(hex(await promisify(zlib.gzip)(TEXT))); BODY });',
      'log((await promisify(zlib.inflate)(zlib.deflateSync(TEXT.repeat(9000)))).length); BODY',
      'await attempt(() => promisify(zlib.gunzip)("no" + TEXT));',
      'log(await promisify(zlib.brotliDecompress)(await promisify(zlib.brotliCompress)(TEXT)));',
      `log(await new Response(new Blob([TEXT]).stream().pipeThrough(new CompressionStream("gzip"))
         .pipeThrough(new DecompressionStream("gzip"))).text());`,
    ),
    fc.stringMatching(/^[a-z ]{1,12}$/),
    soon,
  )
  .map(([code, text, body]) => code.replaceAll('TEXT', `"${text}"`).replace('BODY', body));

const checked = pick(
  'setTimeout("code", 1)',
  'setInterval(undefined)',
  'setImmediate({})',
  'setTimeout(() => {}, 1n)',
  'process.nextTick(1)',
  'queueMicrotask()',
  'clearTimeout({})',
  'clearImmediate(undefined)',
  'later.setTimeout(1, 0, { signal: 1 })',
  'later.setTimeout(1, 0, { signal: AbortSignal.abort() })',
  'AbortSignal.timeout(-1)',
  'AbortSignal.timeout(1.5)',
  'AbortSignal.timeout("1")',
  'process.hrtime(1)',
  'process.hrtime(process.hrtime())[1] >= 0',
  'typeof process.hrtime.bigint()',
  'nodeCrypto.randomBytes(-1)',
  'nodeCrypto.randomInt(3, 3)',
  'nodeCrypto.randomFill(Buffer.alloc(1))',
  'nodeCrypto.randomFillSync(new Uint16Array(4), 1, 2).filter((_, i) => i % 3 === 0)',
  'crypto.getRandomValues(new Float32Array(1))',
  'crypto.getRandomValues(new Uint8Array(65537))',
  '/^[\\da-f]{8}-[\\da-f]{4}-4[\\da-f]{3}-[89ab][\\da-f]{3}-[\\da-f]{12}$/.test(crypto.randomUUID())',
  'performance.measure("m", "missing")',
  'JSON.stringify(performance.measure("m", { start: 2, duration: 3, detail: [1] }))',
  '(performance.mark("a", { startTime: 4 }), performance.mark("b", { startTime: 9 }), performance.measure("m", "a", "b").duration)',
  '[setTimeout.name, Date.length, Date.name, Math.random.name, new Date().constructor === Date]',
).map((code) => `await attempt(() => ${code});`);

const DAYS = [
  '2024-03-10',
  '2024-11-03',
  '1999-12',
  '+002024-06-01',
  '3/10/2024',
  'Nov 3 2024',
  '10 March 1960',
  '2024-3-9',
];
const TIMES = ['', 'T02:30', 'T01:30:15.250', ' 02:30', ' 1:30:15 PM', ' 24:00', ' 25:00'];
const ZONES = ['', '', '', 'Z', '+05:30', '-0800', ' GMT', ' GMT+0200 (CEST)', ' EST', ' (UTC)', ' +01'];

const date = fc.oneof(
  fc.tuple(pick(...DAYS), pick(...TIMES), pick(...ZONES)).map((parts) => `new Date("${parts.join('')}")`),
  fc
    .array(fc.integer({ min: -3, max: 120 }), { minLength: 2, maxLength: 7 })
    .map((parts) => `new Date(${parts.join()})`),
  fc.date().map((given) => `new Date(${given.getTime()})`),
  pick(
    'new Date({ toString: () => "2024-03-10 02:30" })',
    'new Date(new Date(5))',
    'new Date(null)',
    'new Date([2024, 3])',
  ),
);

const dates = several(
  fc
    .tuple(
      date,
      pick(
        'd',
        'd.getTime()',
        '[d.toDateString(), d.toTimeString(), d.getTimezoneOffset(), d.getYear()]',
        '[d.getFullYear(), d.getMonth(), d.getDate(), d.getDay(), d.getHours(), d.getMinutes()]',
        '[d.setHours(2, 30), d.setDate(40), d.setMonth(10, 3), d.setYear(95), d.setFullYear(2024), d.setMinutes(90)]',
        '[d.toLocaleString("en-GB"), d.toLocaleDateString("de"), d.toLocaleTimeString("en", { timeZone: "Asia/Tokyo" })]',
        'Date.parse(d.toString())',
        'Intl.DateTimeFormat("en", { timeStyle: "full" }).format(d)',
        'new Intl.DateTimeFormat().resolvedOptions().timeZone',
      ),
    )
    .map(([made, read]) => `await attempt(() => { const d = ${made}; return ${read}; });`),
  12,
);

export const programs = fc
  .array(fc.oneof(soon, immediates, timeouts, timeouts, repeats, pool, several(checked), dates), {
    minLength: 2,
    maxLength: 5,
  })
  .map((phases) => {
    let labels = 0;
    // Each phase begins in an immediate, with nothing left of the one before.
    const source = [...phases, ''].map((phase) => `await later.setImmediate();\n${phase}`).join('\n');
    return source.replaceAll('LABEL', () => `${++labels}`);
  });
