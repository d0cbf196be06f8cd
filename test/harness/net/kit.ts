import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { service } from 'statequake';

export const origin = 'https://api.test';

/** Each counts a request once it has read its body. */
export const SERVERS = {
  'a service': service({
    origin,
    state: { count: 0 },
    start: (state) => ({ fetch: async (request) => (await request.text(), Response.json(++state.count)) }),
  }),
  'node:http': service({
    origin,
    state: { count: 0 },
    start(state) {
      const count = (answer) => () => answer.end(String(++state.count));
      http.createServer((asked, answer) => asked.resume().on('end', count(answer))).listen(3000);
      return {};
    },
  }),
};

export const CLIENTS = {
  fetch: () => fetch(`${origin}/add`, { method: 'POST', body: 'one' }).then((answer) => answer.json()),
  'node:https': () =>
    new Promise((resolve, reject) => {
      https
        .request(`${origin}/add`, { method: 'POST' }, (answer) => resolve(json(answer)))
        .on('error', reject)
        .end('one');
    }),
};

export const FAULTS = {
  drop: { max: 1 },
  duplicate: { max: 1 },
  delay: { max: 1, by: [1, 1000] },
  partition: { max: 1, for: [1, 1e6] },
  crash: { max: 1, downFor: [1, 1000] },
  disconnect: { max: 1 },
  reject: { max: 1 },
  stall: { max: 1, by: [1, 1000] },
};

export const options = (faults, rest = {}) => ({
  faults: FAULTS,
  network: { latency: 10 },
  horizon: 2e6,
  schedule: { faults },
  ...rest,
});
