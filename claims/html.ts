import { FINDING_CLASSES } from '../properties/finding.ts';
import type { Claim } from './kit/claim.ts';
import { CLAIMS_CSV, figureFile, TERMS_CSV } from './csv.ts';
import {
  amountText,
  certaintyText,
  countText,
  type Outcome,
  outcomeOf,
  OUTCOMES,
  paramsText,
  tally,
} from './kit/format.ts';
import { claimsOf, type DrawnFigure, type ExperimentResult, type ProtocolResult, type Results } from './results.ts';
import { STYLE } from './style.ts';

const MOST_UNFOLDED = 20;

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function badge(outcome: Outcome, count?: number): string {
  return `<span class="verdict ${outcome.replace(' ', '-')}">${count === undefined ? outcome : countText(outcome, count)}</span>`;
}

/** Each name is markup, and each meaning is text. */
function glossary(title: string, entries: readonly (readonly [name: string, meaning: string])[]): string {
  const items = entries.map(([name, meaning]) => `<dt>${name}</dt><dd>${escape(meaning)}</dd>`);
  return `<h3>${title}</h3><dl>${items.join('')}</dl>`;
}

function claimRows(claim: Claim): string {
  const { id, quantity, section, paper, unit, exact, measured, note } = claim;
  const cells = [
    `${escape(quantity)}<small><code>${escape(id)}</code></small>`,
    `${escape(paper ?? '–')}${section ? `<small>${paper === undefined ? 'Bears on ' : ''}${escape(section)}</small>` : ''}`,
    exact === undefined ? '–' : escape(amountText(exact, unit)),
    measured
      ? `<b>${escape(amountText(measured.value, unit))}</b><small>${certaintyText(measured).replace('n = ', 'n&nbsp;=&nbsp;')}</small>`
      : '<small>not sampled</small>',
    `${badge(outcomeOf(claim))}${claim.class ? `<small class="class">${claim.class}</small>` : ''}`,
  ];
  const remark = note ? `<tr class="note"><td colspan="5">${escape(note)}</td></tr>` : '';
  return `<tbody><tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>${remark}</tbody>`;
}

function claimTable(claims: readonly Claim[]): string {
  const widths = { Quantity: 29, 'The paper says': 22, Exact: 13, Measured: 22, Verdict: 14 };
  const head = Object.entries(widths).map(([name, width]) => `<th style="width: ${width}%">${name}</th>`);
  return `<table class="claims"><thead><tr>${head.join('')}</tr></thead>\n${claims.map(claimRows).join('\n')}</table>`;
}

/** In a long list the reproduced claims are folded away, so that the others stand out. */
function claimTables(claims: readonly Claim[]): string {
  const folded = claims.filter(({ verdict }) => verdict === 'reproduced');
  if (folded.length <= MOST_UNFOLDED) return claimTable(claims);
  const others = claims.filter((claim) => !folded.includes(claim));
  const fold = `<details><summary>${badge('reproduced', folded.length)}</summary>${claimTable(folded)}</details>`;
  return others.length > 0 ? claimTable(others) + fold : fold;
}

/** Plot numbers its markers and clip paths in each thread, but an id must be unique in the whole page. */
function withOwnIds(html: string, prefix: string): string {
  const ids: string[] = [];
  return html.replace(/(?<= id="|="url\(#)plot-[a-z]+-\d+/g, (id) => {
    if (!ids.includes(id)) ids.push(id);
    return `${prefix}-${ids.indexOf(id)}`;
  });
}

function plot(protocol: string, { id, title, html }: DrawnFigure): string {
  const file = escape(figureFile(protocol, id));
  const data = `<a href="${file}">CSV</a>`;
  return `<figure class="plot"><figcaption>${escape(title)} ${data}</figcaption>${withOwnIds(html, file)}</figure>`;
}

function experimentCard(protocol: string, { title, claims, figures }: ExperimentResult): string {
  if (claims.length + figures.length === 0) return '';
  const parts = [...figures.map((figure) => plot(protocol, figure)), claims.length > 0 ? claimTables(claims) : ''];
  return `<section class="card"><h3>${escape(title)}</h3>\n${parts.join('\n')}</section>`;
}

function protocolSection({ protocol, paper, params, terms, experiments }: ProtocolResult): string {
  const set = Object.keys(params).length > 0 ? `<p>With <code>${escape(paramsText(params))}</code></p>` : '';
  const entries = Object.entries(terms).map(([term, meaning]) => [escape(term), meaning] as const);
  const explained = entries.length > 0 ? `<section class="card terms">${glossary('Terms', entries)}</section>` : '';
  return `<section id="${escape(protocol)}"><h2>${escape(protocol)}</h2><p><cite>${escape(paper)}</cite></p>${set}
${explained}
${experiments.map((experiment) => experimentCard(protocol, experiment)).join('\n')}</section>`;
}

function overviewRow(result: ProtocolResult): string {
  const name = escape(result.protocol);
  const counts = tally(claimsOf(result)).map(([outcome, count]) => badge(outcome, count));
  return `<tbody><tr><th><a href="#${name}">${name}</a></th><td>${escape(result.paper)}</td><td>${counts.join(' ')}</td></tr></tbody>`;
}

/** One page that loads nothing and runs no script. */
export function reportHtml({ seed, protocols }: Results): string {
  const outcomes = Object.entries(OUTCOMES).map(([name, meaning]) => [badge(name as Outcome), meaning] as const);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>Statequake claims</title>
<style>${STYLE}</style>
</head>
<body><main>
<h1>What the papers say, and what the machines did</h1>
<p>Statequake measured each claim on seeded runs of the protocol's XState machines, with seed ${seed}.
An exact value comes from a formula, without any run. Intervals are 95% confidence intervals over n samples.
The numbers are also in <a href="${CLAIMS_CSV}">${CLAIMS_CSV}</a>, and the terms in <a href="${TERMS_CSV}">${TERMS_CSV}</a>.</p>
<nav class="card"><table><thead><tr><th>Protocol</th><th>Paper</th><th>Claims</th></tr></thead>
${protocols.map(overviewRow).join('\n')}</table>
${glossary('Verdicts', outcomes)}
${glossary('Classes, of claims that are refuted or qualified', Object.entries(FINDING_CLASSES))}</nav>
${protocols.map(protocolSection).join('\n')}
</main></body>
</html>
`;
}
