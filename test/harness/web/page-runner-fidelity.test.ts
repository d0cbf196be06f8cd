import { afterAll, expect, test } from 'vitest';
import { builtinEnvironments } from 'vitest/runtime';

// As in a project whose tests have that environment, it is there before Statequake loads.
const environment = await builtinEnvironments['happy-dom'].setup(globalThis, {});
const [{ service }, { asClient }] = [await import('statequake'), await import('./kit.ts')];

afterAll(() => environment.teardown(globalThis));

test("a page has its own window and DOM, beside the test runner's", async () => {
  const origin = 'https://app.test';
  const api = service({ origin, start: () => ({ fetch: () => new Response('answer') }) });
  const visit = async () => {
    const seen = [document.body.innerHTML, localStorage.length, location.href];
    addEventListener('click', ({ target }) => seen.push(target instanceof HTMLParagraphElement));
    document.body.appendChild(document.createElement('p')).click();
    history.pushState(null, '', '/other');
    const xhr = new XMLHttpRequest();
    xhr.open('GET', 'data');
    xhr.send();
    await new Promise((resolve) => (xhr.onload = resolve));
    return [...seen, xhr.responseText];
  };
  document.body.innerHTML = '<b></b>';
  localStorage.setItem('a', 'of the test');
  const { href } = location;
  const { value } = await asClient(visit, { api }, { spec: { origin } });
  expect(value).toEqual(['', 0, `${origin}/`, true, 'answer']);
  expect([document.body.innerHTML, location.href]).toEqual(['<b></b>', href]);
});
