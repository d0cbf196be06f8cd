import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import type { Claim, ProtocolClaims } from '../../claims/kit/claim.ts';
import { PARAMS } from '../../claims/staleness/params.ts';
import { scratchFile } from '../properties/staleness/scratch.ts';
import { expectFair } from '../support/claims.ts';
import { scratch, statequake, writeFiles } from '../support/cli.ts';

function claims(...args: string[]) {
  const cwd = dirname(scratchFile('0\nsoon\n', 'bad.csv'));
  return { cwd, ...spawnSync('node', [resolve('dist/cli/main.js'), 'claims', ...args], { cwd, encoding: 'utf8' }) };
}

test('claims staleness gives its verdicts and its files, and a thread finds what this one does', async () => {
  const { status, stdout, cwd } = claims('staleness', '--json', '--workers', '2', '--seed', '3');
  expect(status).toBe(0);
  const result = JSON.parse(stdout) as {
    claims: Claim[];
    report: string;
    data: string[];
    terms: Record<string, ProtocolClaims['terms']>;
  };
  const idsOf = (verdict?: string) => result.claims.filter((claim) => claim.verdict === verdict).map(({ id }) => id);
  expect(idsOf('reproduced')).toHaveLength(82);
  expect(idsOf('not reproducible')).toEqual(['bandwidth/95-a-day', 'bandwidth/8-a-day']);
  expect([idsOf('qualified'), idsOf('refuted')]).toEqual([['T2/decaying-weight', 'T1/cube-root'], []]);
  expect(idsOf(undefined).join(' ')).toBe('starvation/ample-budget starvation/age loss/p=0.2 loss/p=0.5 delay');
  expectFair(result.claims, result.terms.staleness);
  const exact = Object.fromEntries(result.claims.map((claim) => [claim.id, claim.exact]));
  expect([2, 4, 10].map((m) => exact[`replicas/constant/m=${m}`]?.toFixed(4))).toEqual(['0.4323', '0.4670', '0.4872']);

  expect(result.report).toBe(join('statequake-claims', 'claims.html'));
  expect(readFileSync(join(cwd, result.report), 'utf8').match(/class="plot"/g)).toHaveLength(5);
  expect(result.data.filter((file) => existsSync(join(cwd, file)))).toHaveLength(7);

  const { losses } = await import('../../claims/staleness/losses.ts');
  const here = await losses.run({ seed: 3, params: PARAMS, progress: () => {} });
  expect(result.claims.slice(-3)).toEqual(here.claims.map((claim) => ({ protocol: 'staleness', ...claim })));
});

test('claims lease takes parameters, and says where an earlier report without checksums has gone', () => {
  const cwd = scratch();
  writeFiles(cwd, {
    'out/claims.html': '<title>Statequake claims</title><a href="repair-load.csv">',
    'out/repair-load.csv': '1',
  });
  const args = [
    'claims',
    'lease',
    '--out',
    'out',
    '--workers',
    '1',
    '--param',
    'shortShares=[0.5]',
    '--param',
    'holders=4',
  ];
  const { status, stdout, stderr } = statequake(cwd, args);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/moved to out.earlier-\w+: claims.html, repair-load.csv/),
  ]);
  expect(stdout).toMatch(/With shortShares=\[0.5] {2}holders=4[^]*measured {2}50% /);
  expect(readdirSync(join(cwd, 'out')).filter((name) => name.endsWith('.csv'))).toEqual([
    'claims.csv',
    'lease-figure-2.csv',
    'terms.csv',
  ]);
});

test.each([
  [['stalenes'], 'Did you mean "staleness"?'],
  [['staleness', '--param', 'updateFile=a'], 'Did you mean "updatesFile"?'],
  [['staleness', '--param', 'updatesFile=bad.csv', '--workers', '2'], 'bad.csv. Line 2: "soon" is not a time'],
  [['staleness', '--out', 'bad.csv'], 'Cannot write in the folder "bad.csv"'],
  [['--workers', '0'], 'at least 1'],
])('claims %j is refused', (args, message) => {
  const { status, stderr } = claims(...args);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('    at ');
  expect(status).toBe(2);
});
