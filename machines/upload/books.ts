// The server's bookkeeping in Figures 5.1, 5.3, 5.4 and 5.6, as functions of its context.

import { including } from './effects.ts';
import { copiesFor, type Risk } from './formulas.ts';
import type { Data, Report } from './messages.ts';
import { type Code, decode, type Piece } from './reed-solomon.ts';
import { type Round, roundFrom, type Timing } from './round.ts';

export interface ServerConfig {
  readonly id: string;
  /** Every client that owes a file. */
  readonly roster: readonly string[];
  /** In A_DF, each run of d is a group. */
  readonly bistros: readonly string[];
  /** C. */
  readonly capacity: number;
  readonly code: Code;
  /** T_stop, the number of the direct round. A_IB has none, and takes C files itself in every round instead. */
  readonly stopRound?: number;
  /** If given, the number of copies is worked out afresh for each round. */
  readonly resize?: Risk;
  readonly opensAt: number;
  readonly timing: Timing;
}

/** What outlives an A_DF server: the files that it has stored, and the round, which is public. */
export interface Estate {
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly round: Round;
}

export interface Group {
  readonly index: number;
  readonly round: number;
  readonly bistros: readonly string[];
  readonly clients: readonly string[];
}

/** How far the server has got with one group. */
export interface Visit {
  /** The place of the group in `groups`, and of the member in the group. */
  readonly group: number;
  readonly member: number;
  readonly fullAnswers: number;
  /** The clients whose pieces the member has yet to send. */
  readonly owed: readonly string[];
  readonly pieces: readonly { readonly client: string; readonly piece: Piece }[];
}

export interface Books {
  readonly config: ServerConfig;
  readonly estate: Estate | undefined;
  readonly round: Round;
  /** By client. Updated in place, since it can have thousands of entries. */
  readonly files: Map<string, Uint8Array>;
  /** The clients whose files were missing when the last round ended. */
  readonly missing: readonly string[];
  /** The paper's "NACK list": those whom the round is planned for. */
  readonly listed: readonly string[];
  /** The number, from 1, that decides where each client goes. */
  readonly seats: ReadonlyMap<string, number>;
  readonly groups: readonly Group[];
  readonly visit: Visit;
  /** The bistros that have been longest out of use come first. */
  readonly supply: readonly string[];
  /** The bistros that sent nothing when pulled. */
  readonly silent: readonly string[];
  /** In A_DF, the clients that have turned to the server in this round, and wait for its answer. */
  readonly complainers: readonly string[];
}

export function visitTo(group: number): Visit {
  return { group, member: 0, fullAnswers: 0, owed: [], pieces: [] };
}

export function openBooks(config: ServerConfig, round: Round, estate?: Estate): Books {
  const { roster, bistros } = config;
  return {
    config,
    estate,
    round,
    files: new Map(),
    missing: roster,
    listed: roster,
    seats: new Map(),
    groups: [],
    visit: visitTo(0),
    supply: bistros,
    silent: [],
    complainers: [],
  };
}

export function lacking({ files }: Books, clients: readonly string[]): string[] {
  return clients.filter((client) => !files.has(client));
}

export function nextRound({ config, round }: Books, opensAt: number, direct: boolean): Round {
  return roundFrom(round.number + 1, Math.max(opensAt, config.opensAt), config.timing, direct);
}

export function seatsFor(clients: readonly string[]): Map<string, number> {
  return new Map(clients.map((client, index) => [client, index + 1]));
}

/** How many of the listed clients go through bistros: n, or n′ = n − C in A_IB. */
export function throughBistros({ config, listed }: Books): number {
  return config.stopRound === undefined ? listed.length - config.capacity : listed.length;
}

/** How many groups the round needs, and of what size. */
export function shapeOfRound(books: Books): { count: number; size: number } {
  const { capacity, code, resize } = books.config;
  const clients = throughBistros(books);
  if (clients <= 0) return { count: 0, size: 0 };
  const size = resize ? Math.min(code.d, copiesFor(clients, capacity, resize)) : code.d;
  return { count: Math.ceil(clients / (capacity * code.m)), size };
}

/** Draws bistros that have not been found silent, and others only if those run out. */
export function formGroups(books: Books): Pick<Books, 'groups' | 'supply'> {
  const { count, size } = shapeOfRound(books);
  const silent = new Set(books.silent);
  const queue = [...books.supply.filter((id) => !silent.has(id)), ...silent];
  return {
    groups: Array.from({ length: count }, (_, index) => ({
      index,
      round: books.round.number,
      bistros: queue.slice(index * size, (index + 1) * size),
      clients: [],
    })),
    supply: [...queue.slice(count * size), ...queue.slice(0, count * size)],
  };
}

function stillOwed({ groups, visit }: Books, { bistro, client }: Data): readonly string[] {
  return bistro === groups[visit.group].bistros[visit.member] ? visit.owed.filter((id) => id !== client) : visit.owed;
}

function piecesOf({ pieces }: Visit, client: string): Piece[] {
  return pieces.filter((kept) => kept.client === client).map((kept) => kept.piece);
}

/** Sets a piece aside, without decoding. */
export function holdPiece(books: Books, data: Data): Visit {
  const { client, piece } = data;
  return { ...books.visit, owed: stillOwed(books, data), pieces: [...books.visit.pieces, { client, piece }] };
}

/** Keeps a piece, and stores the file once it can be decoded. */
export function keepPiece(books: Books, data: Data): Visit {
  const { config, files, visit } = books;
  if (!files.has(data.client)) {
    const file = decode([...piecesOf(visit, data.client), data.piece], config.code.m);
    if (!file) return holdPiece(books, data);
    files.set(data.client, file);
  }
  return { ...visit, owed: stillOwed(books, data) };
}

/** The rule of §3.1: a group's files count only if m members have answered in full, and then all of them do. */
export function storeWholeGroup({ config, files, groups, visit }: Books): Pick<Books, 'files'> {
  const { m } = config.code;
  if (visit.fullAnswers < m) return { files };
  for (const client of groups[visit.group].clients) files.set(client, decode(piecesOf(visit, client), m)!);
  return { files };
}

/** The group that a report speaks for. */
export function reportedGroup({ config }: Books, { round, group, clients }: Report): Group {
  const { d } = config.code;
  return { index: group, round, bistros: config.bistros.slice(group * d, (group + 1) * d), clients };
}

/** Files a report, merged with any earlier one of that group for that round. */
export function fileReport(books: Books, report: Report): Pick<Books, 'groups'> {
  const { groups } = books;
  const at = groups.findIndex(({ index, round }) => index === report.group && round === report.round);
  if (at < 0) return { groups: [...groups, reportedGroup(books, report)] };
  return { groups: groups.with(at, { ...groups[at], clients: union(groups[at].clients, report.clients) }) };
}

export function union(earlier: readonly string[], later: readonly string[]): readonly string[] {
  return later.reduce(including, earlier);
}

/** How many members of a group have not been found silent. */
export function survivors({ silent }: Books, { bistros }: Group): number {
  return bistros.filter((id) => !silent.includes(id)).length;
}

/** The groups all of whose files the server holds. */
export function deliveredGroups(books: Books): Group[] {
  return books.groups.filter(({ clients }) => lacking(books, clients).length === 0);
}

/** The groups of A_DF that are known to have fewer than m members left. */
export function retiredGroups(books: Books): number[] {
  const lost = books.groups.filter((group) => survivors(books, group) < books.config.code.m);
  return [...new Set([...books.round.retired, ...lost.map(({ index }) => index)])];
}
