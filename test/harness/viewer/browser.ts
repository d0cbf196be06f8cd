import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
);

export const chromiumPath = process.env.STATEQUAKE_CHROMIUM || onPath.find((file) => existsSync(file));

export const NO_CHROMIUM = 'there is no Chromium on PATH. Install it, or set STATEQUAKE_CHROMIUM to its program.';

/** A browser that can resolve no address but the loopback one. */
export function launch(...args: string[]) {
  return chromium.launch({
    executablePath: chromiumPath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server', '--disable-gpu', ...args],
  });
}
