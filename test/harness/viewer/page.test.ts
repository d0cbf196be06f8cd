import { defineScenario, safety } from 'statequake';
import { beforeAll, describe, expect, test } from 'vitest';
import { createMachine, log, sendTo } from 'xstate';
import { chromiumPath } from './browser.ts';
import { activeStates, line, texts, usePages } from './pages.ts';
import { EVERY_FAULT, ring } from './ring.ts';

describe.skipIf(!chromiumPath)('the page', () => {
  const { write, open } = usePages();
  let faulty, calm;
  beforeAll(async () => {
    faulty = await write(ring, { faults: EVERY_FAULT });
    calm = await write(ring);
  });

  test('opens on the violation, with only the steps that led to it', async () => {
    const page = await open(faulty, 3000);
    expect(await page.innerText('.verdict')).toMatch(/Violated safety property at 700 ms\s+it stops in time/);
    expect(await page.innerText('.ending.on')).toContain('round: 7');
    const few = await page.locator('.row').count();
    await page.getByRole('button', { name: 'All steps' }).click();
    const steps = Number(await page.innerText('[aria-pressed=true] small'));
    // One row for the crash, two for each other fault that lasts, and the ending.
    expect(await page.locator('.row').count()).toBe(steps + 1 + 3 * 2 + 1);
    expect(few).toBeLessThan(steps);
  });

  test('draws each fate of a message, and each lasting fault, in its own way', async () => {
    const page = await open(`${faulty}#show=all`, 3000);
    const shapeOf = (look) =>
      page.$eval(`.picture .arrow.${look}`, (arrow) => {
        const shaft = arrow.querySelector('.shaft');
        const parts = [...arrow.children].map((part) => part.getAttribute('class'));
        return `${parts.join()} ${getComputedStyle(shaft).strokeDasharray} ${shaft.getAttribute('d').includes('Q')}`;
      });
    const looks = ['plain', 'drop', 'delay', 'duplicate', 'partition', 'lost', 'unsent', 'pending'];
    expect(new Set(await Promise.all(looks.map(shapeOf))).size).toBe(looks.length);
    const fills = await page.$$eval('.picture .band', (bands) => bands.map((band) => getComputedStyle(band).fill));
    expect(new Set(fills).size).toBe(4);
    expect(await texts(page, '.label')).toEqual(expect.arrayContaining(['PING dropped', 'PING +50 ms']));
  });

  test('steps by keyboard, button and slider', async () => {
    const page = await open(`${calm}#show=all`);
    await page.keyboard.press('Home');
    expect(await line(page)).toBe('0 ms a starts → talk.waiting + listen.alone');
    for (const key of ['ArrowRight', 'ArrowDown', 'j', 'j', 'ArrowLeft']) await page.keyboard.press(key);
    expect(await line(page)).toBe('100 ms a timer after 100, sends PING to b');
    await page.getByRole('button', { name: 'Step back' }).click();
    expect(await line(page)).toBe('0 ms c starts → talk.waiting + listen.alone');
    await page.getByRole('slider').fill('6');
    expect(await line(page)).toBe('110 ms b gets PING { round: 1 } from a → listen.accompanied');
  });

  test('shows the active states, the transition just taken and what it changed', async () => {
    const page = await open(`${calm}#step=7&show=all`);
    expect(await activeStates(page)).toEqual(['talk', 'talk.waiting', 'listen', 'listen.accompanied']);
    expect(await texts(page, '.event.taken title')).toEqual(['listen.alone: PING → listen.accompanied']);
    expect(await page.locator('.edge.taken').count()).toBe(1);
    expect(await texts(page, '.context .changed')).toEqual(['a: none → 1']);
    await page.getByRole('button', { name: 'sent at 100 ms' }).click();
    expect(await texts(page, '.context .changed')).toEqual(['round: 0 → 1']);
  });

  test('stays on a node that is picked', async () => {
    const page = await open(`${calm}#step=7&show=all`);
    await page.click('[data-node=c]');
    expect(await activeStates(page)).toContain('listen.alone');
    for (const key of ['j', 'j']) await page.keyboard.press(key);
    expect(await line(page)).toContain('a gets PING');
    expect(await texts(page, 'h2 .node')).toEqual(['c']);
    expect(await activeStates(page)).toContain('listen.accompanied');
  });

  test('jumps to faults', async () => {
    const page = await open(faulty);
    await page.getByRole('button', { name: /pause c/ }).click();
    expect(await line(page)).toBe('290 ms c ⚡ pauses for 50 ms (fault 4)');
    expect(await page.innerText('[data-node=c] code')).toBe('paused');
    await page.keyboard.press('f');
    expect(await line(page)).toBe('390 ms ⚡ a partition cuts a off from the rest (fault 5)');
    for (const key of ['F', 'F']) await page.keyboard.press(key);
    expect(await line(page)).toBe('200 ms a timer after 100, sends PING to b (delayed: fault 3)');
  });

  test('filters by node and by message type, and a link restores it all', async () => {
    const page = await open(`${calm}#step=7&show=all`);
    await page.click('summary:has-text("Nodes")');
    await page.getByRole('checkbox', { name: 'c' }).uncheck();
    expect(new Set(await texts(page, '.told b'))).toEqual(new Set(['a', 'b']));
    await page.waitForURL(/hide-node=c/);
    const copy = await open(calm + new URL(page.url()).hash);
    expect(await texts(copy, '.heads b')).toEqual(['a', 'b']);
    expect(await line(copy)).toContain('110 ms b gets PING');
    await copy.click('summary:has-text("Messages")');
    await copy.getByRole('checkbox', { name: 'PING' }).uncheck();
    expect(await copy.locator('.picture .arrow').count()).toBe(0);
    expect(await texts(copy, '.told .is-cause')).toEqual(['starts', 'starts']);
  });

  test('a hidden node is passed by `f`, and is shown only while the chosen row is one of its own', async () => {
    const page = await open(`${faulty}#fault=3&hide-node=c`);
    await page.keyboard.press('f');
    expect(await line(page)).toContain('(fault 5)');
    await page.getByRole('button', { name: /pause c/ }).click();
    expect(await texts(page, '.heads b')).toEqual(['a', 'b', 'c']);
    await page.keyboard.press('j');
    expect(await texts(page, '.heads b')).toEqual(['a', 'b']);
    expect(await texts(page, '.legend kbd')).toContain('f');
  });

  test('has the context and the step in sight at 1280 by 720, with both pictures open', async () => {
    const page = await open(`${calm}#step=7&show=all`);
    await page.click('summary:has-text("Statechart")');
    for (const selector of ['.context .changed', '.step h2']) {
      const { y, height } = await page.locator(selector).boundingBox();
      expect(y + height, selector).toBeLessThan(720);
    }
  });

  test.each(['light', 'dark'])(
    'the words of the rows have a contrast of 4.5 or more in the %s',
    async (colorScheme) => {
      const page = await open(faulty);
      await page.emulateMedia({ colorScheme });
      const [ground, ...colours] = await page.$$eval('body, .row *', (all) =>
        all.map((one, i) => {
          const { color, backgroundColor, opacity } = getComputedStyle(one);
          return [...(i === 0 ? backgroundColor : color).match(/\d+/g).map(Number), Number(opacity)];
        }),
      );
      // As in WCAG 2, with a power of 2.2 for its curve.
      const luminance = (colour) =>
        [0.2126, 0.7152, 0.0722].reduce(
          (sum, weight, i) => sum + weight * ((colour[i] * colour[3] + ground[i] * (1 - colour[3])) / 255) ** 2.2,
          0.05,
        );
      const ratios = colours.map((colour) => luminance(colour) / luminance(ground));
      expect(Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))).toBeGreaterThan(4.5);
    },
  );

  test('a link reaches a step that is filtered out, and a wrong one falls back to the violation', async () => {
    expect(await line(await open(`${calm}#step=8&hide-node=c`))).toContain('110 ms c gets PING');
    expect(await (await open(`${calm}#step=9999&node=nobody`)).locator('.ending.on').count()).toBe(1);
  });

  test("shows the scenario's graph as it is at each step", async () => {
    const page = await open(`${calm}#step=6&show=all`);
    expect(await texts(page, '.world .link title')).toEqual([]);
    for (const key of ['j', 'j']) await page.keyboard.press(key);
    expect(await texts(page, '.world .link title')).toEqual(['a → b heard', 'b → c heard']);
    expect(await texts(page, '.world .link.added title')).toEqual(['b → c heard']);
  });

  test('draws only what is on screen of a large run, and the right context deep in it', async () => {
    const ids = Array.from({ length: 40 }, (_, i) => `n${i}`);
    // 40 starts, then 40 timers and 40 deliveries a round: this is the last node's timer in round 140.
    const page = await open(`${await write(ring, { params: { ids, rounds: 150 } })}#step=${140 * 80}&show=all`);
    expect(await line(page)).toBe('14,000 ms n39 timer after 100, sends PING to n0');
    expect(await texts(page, '.context .changed')).toEqual(['round: 139 → 140']);
    expect(await page.locator('[data-node=n39]').isVisible()).toBe(true);
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await page.$eval('.diagram', (diagram) => diagram.scrollTo(0, 0));
    await page.waitForSelector('.told:has-text("starts")');
  });

  test('a picture that fills the window still follows the steps', async () => {
    const page = await open(`${calm}#step=6&show=all&node=b`);
    const width = async () => (await page.locator('.statechart').boundingBox()).width;
    await page.click('summary:has-text("Statechart")');
    await expect.poll(width).toBeLessThan(400);
    const small = await width();
    await page.click('figure:has(.statechart) > button');
    await page.keyboard.press('j');
    expect(await width()).toBeGreaterThan(2 * small);
    expect(await activeStates(page)).toContain('listen.accompanied');
    await page.keyboard.press('Escape');
    expect(await width()).toBe(small);
  });

  test('shows names and payloads as text, whatever they contain', async () => {
    const odd = '</script><img src=x onerror=alert(1)>&amp;"\' <!--';
    const machine = createMachine({
      id: odd,
      context: JSON.parse(`{ ${JSON.stringify(odd)}: 1, "__proto__": 2 }`),
      initial: odd,
      states: {
        [odd]: { on: { GO: { actions: [log(odd), sendTo(({ system }) => system.get('other'), { type: odd, odd })] } } },
      },
    });
    const scenario = defineScenario({
      name: odd,
      nodes: { [odd]: { machine }, other: { machine } },
      workload: [{ at: 1, to: odd, event: { type: 'GO' } }],
      horizon: 100,
      properties: [safety(odd, ({ step }) => step?.kind !== 'message')],
    });
    const page = await open(`${await write(scenario)}#step=3`);
    for (const selector of [
      'h1',
      '.masthead > b',
      '.heads b',
      '.told b',
      '.step .name',
      '.step dd code',
      '.menu code',
    ]) {
      expect(await texts(page, selector), selector).toContain(odd);
    }
    expect(await texts(page, '.context .entry')).toEqual([`${odd}: 1`, '__proto__: 2']);
    expect(await page.locator('img').count()).toBe(0);
  });

  test('shows a machine that throws as it starts', async () => {
    const machine = createMachine({
      context: () => {
        throw new Error('no disk');
      },
    });
    const scenario = defineScenario({
      name: 'broken',
      nodes: { a: { machine } },
      horizon: 9,
      properties: [safety('p', () => true)],
    });
    expect(await (await open(await write(scenario))).innerText('.verdict')).toContain('a threw: no disk');
  });
});
