// Takes a lock for a while, once it is free.

import lockfile from 'proper-lockfile';

export const state = { holds: false };

async function work() {
  const release = await lockfile.lock('/data/file', {
    stale: 2000,
    retries: { retries: 9, factor: 1, minTimeout: 500 },
  });
  state.holds = true;
  await new Promise((resolve) => setTimeout(resolve, 100));
  state.holds = false;
  await release();
}

work().catch(() => {});
