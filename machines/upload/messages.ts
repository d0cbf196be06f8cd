// The messages of Figures 5.1 to 5.8. Their round numbers are ours, and so are CLOSED, ADMITTED and NEW_SERVER.

import type { Piece } from './reed-solomon.ts';
import type { Round } from './round.ts';

type Message<Type extends string, Fields = unknown> = Readonly<{ type: Type } & Fields>;

export type Submit = Message<'SUBMIT'>;
export type GetList = Message<'GET_LIST', { client: string }>;
/** If `direct`, the list holds only the server. */
export type List = Message<'LIST', { round: Round; bistros: readonly string[]; direct: boolean }>;
export type Upload = Message<'UPLOAD', { round: Round; client: string; piece: Piece }>;
export type Pull = Message<'PULL', { round: number; clients: readonly string[] }>;
export type Data = Message<'DATA', { round: number; bistro: string; client: string; piece: Piece }>;
export type Clear = Message<'CLEAR', { round: number }>;
export type Ack = Message<'ACK'>;
/** Carries the round in which to try again. */
export type Nack = Message<'NACK', { round: Round }>;
/** The direct round has ended without the client's file. */
export type Closed = Message<'CLOSED'>;

// Only in A_DF. A group is named by its place in the directory.
export type Alloc = Message<'ALLOC', { round: Round; client: string }>;
export type Consult = Message<'CONSULT', { round: Round; client: string; member: string }>;
export type Decision = Message<'DECISION', { round: number; client: string; approved: boolean }>;
export type Admitted = Message<'ADMITTED', { round: Round; client: string }>;
export type Approve = Message<'APPROVE', { round: number; bistros: readonly string[] }>;
export type Deny = Message<'DENY', { round: number; group: number }>;
export type Report = Message<'REPORT', { round: number; group: number; clients: readonly string[] }>;
export type ManagerAck = Message<'MANAGER_ACK', { round: number }>;
/** `whole` says that every reported client is among the `delivered`. */
export type Verdict = Message<'VERDICT', { round: number; delivered: readonly string[]; whole: boolean; next?: Round }>;
export type ClientAck = Message<'CLIENT_ACK', { round: number }>;
export type ClientNack = Message<'CLIENT_NACK', { round: number; client: string }>;
export type NewServer = Message<'NEW_SERVER'>;

export const ACK: Ack = { type: 'ACK' };
