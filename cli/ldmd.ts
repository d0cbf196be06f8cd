import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { count, InputError, printable, readText, writeTexts } from '../harness/base/index.ts';
import { MOST_REQUESTS } from '../machines/overlay/index.ts';
import { deploy, type DeployedSite } from '../properties/overlay/deployment.ts';
import { parseRtt } from '../properties/overlay/rtt-file.ts';
import { parseSites } from '../properties/overlay/sites-file.ts';
import { positiveInteger } from './arguments.ts';
import { EXIT, print, printJson } from './output.ts';

interface Flags {
  readonly root?: string;
  readonly backups: number;
  readonly rtt?: string;
  readonly rttUnit?: string;
  readonly out?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

const SPARES =
  'the LDM switches between at most two equal REQUESTs, so those to further backups are commented out. ' +
  'Enable one by hand when a host fails.';

function fileOf({ host }: DeployedSite): string {
  return `${host}.conf`;
}

function summary({ host, parent, backups, report }: DeployedSite): string {
  const links = [`parent ${parent}`, ...backups.map((backup) => `backup ${backup}`)].join(', ');
  return `${host}: ${parent === undefined ? report : links}`;
}

function warning({ host, report, backups }: DeployedSite): string | undefined {
  if (report === 'refused') return `${host} is left out: no site with at least its capacity has 5 to spare.`;
  return report === 'unprotected'
    ? `${host} has ${count(backups.length, 'backup')}: no site off its route has room.`
    : undefined;
}

async function save(sites: readonly DeployedSite[], folder: string, force: boolean | undefined): Promise<void> {
  const taken = force ? undefined : sites.map((site) => join(folder, fileOf(site))).find((path) => existsSync(path));
  if (taken) throw new InputError(`${taken} exists, so nothing was written. Use another --out, or --force.`);
  await writeTexts(folder, Object.fromEntries(sites.map((site) => [fileOf(site), site.conf])));
}

async function ldmdCommand(file: string, flags: Flags): Promise<void> {
  const { root, backups, rtt, rttUnit, out, force, json } = flags;
  const rows = parseSites(readText(file, 'file of sites'), file);
  const matrix = rtt === undefined ? undefined : parseRtt(readText(rtt, 'RTT matrix'), rtt, rttUnit, '--rtt-unit ');
  const sites = await deploy(rows, { file, root, backups, matrix });
  if (out !== undefined) await save(sites, out, force);
  if (json) printJson({ sites });
  else if (out === undefined)
    print(
      sites
        .map(({ conf }) => conf)
        .join('\n')
        .trimEnd(),
    );
  else print(`${sites.map(summary).join('\n')}\n\nWrote ${count(sites.length, 'file')} to ${printable(out)}.`);
  if (matrix?.unmeasured)
    console.error(`warning: the median stands in for ${count(matrix.unmeasured, 'unmeasured pair')}.`);
  if (sites.some((site) => 1 + site.backups.length > MOST_REQUESTS)) console.error(`warning: ${SPARES}`);
  for (const text of sites.map(warning)) if (text) console.error(`warning: ${text}`);
  if (sites.some(({ report }) => report === 'refused')) process.exitCode = EXIT.violated;
}

const NOTES = `
A child takes 5 of a site's capacity, and being a backup takes 1. No site may
have more capacity than the root. Join a site's feeds with |, or write ANY.
Sites join in the order of the file, and no host is contacted. The exit code is
1 if a site gets no parent.

A matrix without host names is in the order of the sites. The two directions of
a pair are averaged, and a gap takes the other direction or the median.

The files hold only links: merge each with the site's other entries. The LDM may
swap parent and backup if the backup is faster, and it cannot limit a backup to
a fifth of the rate.`;

export function addLdmd(program: Command): void {
  program
    .command('ldmd')
    .description("build an overlay for your sites, and write each one's ldmd.conf entries")
    .argument('<sites>', 'a CSV or TSV file with the columns host, capacity and feeds')
    .option('--root <host>', 'the source of the feeds (default: the first site)')
    .option('--backups <n>', 'how many backup parents each site gets; all but the first are spares', positiveInteger, 1)
    .option('--rtt <file>', 'a matrix of round-trip times (default: all equal)')
    .addOption(new Option('--rtt-unit <unit>', 'the unit of that matrix (default: ms)').choices(['ms', 's']))
    .option('--out <dir>', 'write <host>.conf for each site there (default: print them all)')
    .option('--force', 'replace files that exist')
    .option('--json', 'print the result as one JSON object')
    .addHelpText('after', NOTES)
    .action(ldmdCommand);
}
