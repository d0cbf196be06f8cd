// What a page sees of server-sent events. These are given what those in client-behaviours.ts are.

export const ofEventSource = {
  'server-sent events, which resume': async ({ base }) => {
    const [source, seen] = [new EventSource(`${base}/events`), []];
    source.onopen = () => seen.push('open');
    source.onmessage = ({ data, lastEventId }) => seen.push([data, lastEventId]);
    await new Promise(
      (resolve) => (source.onerror = () => seen.push(source.readyState) && source.readyState === 2 && resolve()),
    );
    return seen;
  },
  'the lines of server-sent events, and the id that is sent back': async ({ base }) => {
    const are =
      '\uFEFFretry: 10\n: a comment\nid: 7\ndata: a\n\ndata:b\r\ndata\r\ndata:  c\r\n\r\nevent: mine\rdata: é\r\r' +
      'event: lost\n\nid\ndata: d\n\nother: field\nid: 8\n\nid: 9\ndata: unfinished\n';
    const [source, seen] = [new EventSource(`${base}/lines?${new URLSearchParams({ are })}`), []];
    for (const type of ['open', 'message', 'mine', 'lost', 'error', 'resumed'])
      source.addEventListener(type, ({ data, lastEventId, origin }) =>
        seen.push([type, source.readyState, data, lastEventId, origin === base]),
      );
    await new Promise((resolve) => source.addEventListener('resumed', resolve));
    source.close();
    return seen;
  },
  'promise callbacks run between server-sent events, and none follows a close': async ({ base }) => {
    const [source, seen] = [new EventSource(`${base}/lines?are=${'data:a%0A%0A'.repeat(4)}`), []];
    source.onerror = () => seen.push('error');
    source.onmessage = async () => {
      seen.push('event');
      for (let turn = 0; turn < 20; turn++) await Promise.resolve();
      if (seen.push('callback') === 4) source.close();
    };
    while (source.readyState !== source.CLOSED) await fetch(`${base}/text`);
    await fetch(`${base}/text`);
    return seen;
  },
  'server-sent events that fail': async ({ base, down, outcome }) => {
    const seen = [await outcome(() => new EventSource('http://'))];
    for (const url of [`${base}/text`, `${base}/none`, down]) {
      const source = new EventSource(url, { withCredentials: true });
      await new Promise((resolve) => (source.onerror = resolve));
      seen.push([source.readyState, source.url === new URL(url).href, source.withCredentials]);
      source.close();
    }
    return [seen, EventSource.CLOSED];
  },
};
