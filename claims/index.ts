export { csvFiles } from './csv.ts';
export { reportHtml } from './html.ts';
export { declaredParams, protocolNamed, protocols } from './protocols.ts';
export { claimsOf, type Results } from './results.ts';
export { type ClaimsProgress, runClaims } from './run.ts';
export { resultLines } from './text.ts';
