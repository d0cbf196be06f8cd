import type { PageData } from '../data.ts';
import { Diagram } from './diagram.ts';
import { fill, h } from './dom.ts';
import { legend } from './legend.ts';
import { linkTo, readLink } from './link.ts';
import { operations } from './operations.ts';
import { panel } from './panel.ts';
import { Run } from './run.ts';
import { hatching } from './shapes.ts';
import { Store } from './store.ts';
import { causes, masthead, verdict } from './summary.ts';
import { toolbar } from './toolbar.ts';

async function unpack(): Promise<PageData> {
  const packed = atob(document.getElementById('run')!.textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(json).json()) as PageData;
}

function followAddress(store: Store): void {
  let pending = 0;
  window.addEventListener('hashchange', () => store.restore(readLink(location.hash, store.run)));
  store.watch(() => {
    // Browsers limit how often the address may change, and a held key would pass that.
    clearTimeout(pending);
    pending = window.setTimeout(() => history.replaceState(null, '', linkTo(store)), 150);
  });
}

function show(data: PageData): void {
  const run = new Run(data);
  const store = new Store(run, readLink(location.hash, run));
  const diagram = new Diagram(store);
  document.title = `${data.scenario}: ${data.violation?.property ?? data.verdict} · Statequake`;
  const story = h('div', 'story', verdict(run), operations(store), toolbar(store), diagram.element, legend(run));
  fill(document.body, hatching(), masthead(run), h('main', '', story, h('aside', '', causes(store), panel(store))));
  diagram.start();
  followAddress(store);
}

document.body.append(h('p', 'notes', 'Loading the run…'));
unpack()
  .then(show)
  .catch((error: unknown) => {
    fill(
      document.body,
      h('p', 'notes', `This page cannot show its run (${String(error)}). Write it again with statequake inspect.`),
    );
  });
