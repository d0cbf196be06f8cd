// What the grantor and the holders agree on beforehand.

export interface Plan {
  /** Where each node takes messages over TCP. A holder takes its video at the same address, over UDP. */
  readonly peers: Readonly<Record<string, `${string}:${number}`>>;
  /** The folder in which the nodes keep their state. */
  readonly folder: string;
}

/** In milliseconds: how long a lease lasts, and the time between two frames of video. */
export const LEASE = 1500;
export const FRAME = 250;
/** The most by which any clock's rate is wrong. */
export const DRIFT = 0.02;

export const plan = (): Plan => JSON.parse(process.env.PLAN!) as Plan;

export function addressOf(id: string): { address: string; port: number } {
  const [address, port] = plan().peers[id].split(':');
  return { address, port: Number(port) };
}
