import { session } from './store.ts';

export class SignedOut extends Error {}

let accessToken: string | undefined;
let refreshing: Promise<void> | undefined;

async function refresh(): Promise<void> {
  const response = await fetch('/refresh', { method: 'POST', body: session.getState().refreshToken });
  if (!response.ok) throw new SignedOut();
  const tokens = (await response.json()) as { accessToken: string; refreshToken: string };
  accessToken = tokens.accessToken;
  session.setState({ refreshToken: tokens.refreshToken });
}

/** Requests that need a token at the same time share one refresh. */
export async function get(path: string): Promise<unknown> {
  if (!accessToken) await (refreshing ??= refresh().finally(() => (refreshing = undefined)));
  const response = await fetch(path, { headers: { authorization: `Bearer ${accessToken}` } });
  return response.json();
}
