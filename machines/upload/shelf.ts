// What a bistro holds (§2.1, §3.1), and how pieces get there and away again, in all four algorithms.

import { send, type Sender } from './effects.ts';
import type { Data, Upload } from './messages.ts';
import { encode, type Piece } from './reed-solomon.ts';
import type { Round } from './round.ts';

export type Shelf = readonly { readonly client: string; readonly piece: Piece }[];

interface Uploader {
  readonly id: string;
  readonly file: Uint8Array;
  /** How many pieces give the file back. */
  readonly m: number;
}

/** Sends one piece to each of `bistros`. */
export function spread(sender: Sender, { id, file, m }: Uploader, round: Round, bistros: readonly string[]): void {
  encode(file, { d: bistros.length, m }).forEach((piece, index) =>
    send<Upload>(sender, [bistros[index]], { type: 'UPLOAD', round, client: id, piece }),
  );
}

export function shelve(shelf: Shelf, { client, piece }: Upload): Shelf {
  return shelf.some((held) => held.client === client) ? shelf : [...shelf, { client, piece }];
}

/** The answer to a pull: one message for each listed client whose piece is there. */
export function dataFor(shelf: Shelf, clients: readonly string[], bistro: string, round: number): Data[] {
  return shelf
    .filter(({ client }) => clients.includes(client))
    .map(({ client, piece }) => ({ type: 'DATA', round, bistro, client, piece }));
}
