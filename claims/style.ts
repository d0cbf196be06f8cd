export const STYLE = `
:root { --ink: #1c2330; --soft: #5a6475; --line: #e0e4ea; --page: #f5f6f8; }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 40px 24px 64px; }
a { color: #2450a8; }
h1 { margin: 0 0 8px; font-size: 32px; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 56px 0 0; font-size: 25px; letter-spacing: -0.01em; }
h3 { margin: 0 0 8px; font-size: 17px; }
p { margin: 4px 0; max-width: 80ch; color: var(--soft); }
code { font: 12px ui-monospace, monospace; overflow-wrap: anywhere; }
small { display: block; color: var(--soft); font-size: 12.5px; }
.card { margin-top: 16px; padding: 20px 24px; overflow-x: auto; background: #fff; border: 1px solid var(--line); border-radius: 10px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 9px 16px 9px 0; text-align: left; vertical-align: top; }
tr > :last-child { padding-right: 0; }
thead th { color: var(--soft); font-size: 11.5px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; }
tbody { border-top: 1px solid var(--line); break-inside: avoid; }
.claims { min-width: 820px; table-layout: fixed; }
.claims td:nth-child(n + 3) { font-variant-numeric: tabular-nums; }
.note td { padding-top: 0; color: var(--soft); font-size: 13px; }
.verdict { display: inline-block; padding: 1px 10px; border-radius: 99px; font-size: 12.5px; font-weight: 600; white-space: nowrap; }
.reproduced { background: #dcf3e4; color: #14602f; }
.qualified { background: #fdf0cd; color: #77530a; }
.refuted { background: #fde0dd; color: #9c2018; }
.not-reproducible { background: #e6e9ef; color: #434c5c; }
.no-verdict { box-shadow: inset 0 0 0 1px var(--line); color: var(--soft); font-weight: 400; }
.class { margin: 2px 0 0 10px; color: var(--ink); }
nav h3 { margin-top: 20px; font-size: 15px; }
dt { color: var(--ink); font-weight: 600; }
dl { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 6px 14px; margin: 0; color: var(--soft); font-size: 13.5px; }
dd { margin: 0; }
summary { padding: 10px 0; cursor: pointer; }
figure { margin: 0; }
.plot { margin: 20px auto; width: fit-content; max-width: 100%; break-inside: avoid; }
.plot > figcaption { margin-bottom: 8px; max-width: 720px; font-weight: 600; }
.plot > figcaption a { margin-left: 6px; font-size: 12.5px; font-weight: 400; }
`;
