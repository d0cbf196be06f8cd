import { join } from 'node:path';
import type { Command } from 'commander';
import { printable } from '../harness/base/index.ts';
import { type AnyScenario, checkParams } from '../harness/run/index.ts';
import { DEFAULT_SEED } from '../harness/search/index.ts';
import { keepInfinity } from '../claims/kit/format.ts';
import type { ClaimsProgress } from '../claims/index.ts';
import { integer, type ParamFlags, paramOption, paramsFileOption, positiveInteger, readParams } from './arguments.ts';
import { print, printJson, reserveStdout, statusLine } from './output.ts';
import { PAGE, replaceReport, requireWritable, type SetAside } from './report-folder.ts';

interface Flags extends ParamFlags {
  readonly seed: number;
  readonly workers?: number;
  readonly out: string;
  readonly json?: boolean;
}

function progressText({ share, finished, total }: ClaimsProgress): string {
  return `${Math.floor(share * 100)}%, ${finished} of ${total} experiments, ${process.uptime().toFixed(0)} s`;
}

function asideText({ folder, names }: SetAside): string {
  return `warning: files that may hold work of yours were moved to ${folder}: ${names.join(', ')}.`;
}

async function claimsCommand(name: string | undefined, flags: Flags): Promise<void> {
  const { seed, workers, out, json } = flags;
  reserveStdout(json);
  // Loaded here, so that other commands do not wait for the experiments' code.
  const claims = await import('../claims/index.ts');
  const chosen = name === undefined ? claims.protocols : [claims.protocolNamed(name)];
  const declared = claims.declaredParams(chosen);
  const params = readParams(flags, declared);
  checkParams({ name: name === undefined ? 'claims' : `claims ${name}`, params: declared } as AnyScenario, params);
  await requireWritable(out);

  const status = statusLine();
  const started = performance.now();
  const onProgress = (progress: ClaimsProgress): void => status.show(() => progressText(progress));
  const results = await claims.runClaims(chosen, { seed, params, workers, onProgress }).finally(() => status.clear());
  const elapsedMs = Math.round(performance.now() - started);

  if (!json) print(claims.resultLines(results).map(printable).join('\n'));
  const tables = claims.csvFiles(results);
  const aside = await replaceReport(out, { [PAGE]: claims.reportHtml(results), ...tables });
  if (aside) console.error(printable(asideText(aside)));
  const [report, ...data] = [PAGE, ...Object.keys(tables)].map((file) => join(out, file));
  if (!json) return print(`\nReport: ${printable(report)}, with its data beside it as CSV.`);
  const terms = Object.fromEntries(results.protocols.map((result) => [result.protocol, result.terms]));
  const all = results.protocols.flatMap((result) =>
    claims.claimsOf(result).map((claim) => ({ protocol: result.protocol, ...claim })),
  );
  printJson({ seed, params, elapsedMs, report, data, terms, claims: all }, keepInfinity);
}

export function addClaims(program: Command): void {
  program
    .command('claims')
    .description("measure the papers' figures on the machines, and write a report with plots")
    .argument('[protocol]', 'a protocol, or a name in the catalogue (default: all protocols)')
    .option('--seed <n>', 'the same seed gives the same result', integer, DEFAULT_SEED)
    .addOption(paramOption())
    .addOption(paramsFileOption())
    .option('--workers <n>', 'how many threads to use (default: one for each core)', positiveInteger)
    .option('--out <dir>', 'where to write the report and its data', 'statequake-claims')
    .option('--json', 'print the result as one JSON object')
    .action(claimsCommand);
}
