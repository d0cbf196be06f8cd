import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import type { Claim } from '../../properties/claims/claim.ts';
import { scratchFile } from '../properties/staleness/scratch.ts';

function claims(...args: string[]) {
  const cwd = dirname(scratchFile('0\nsoon\n', 'bad.csv'));
  return { cwd, ...spawnSync('node', [resolve('dist/cli/main.js'), 'claims', ...args], { cwd, encoding: 'utf8' }) };
}

test('claims staleness gives its verdicts and its files, and a thread finds what this one does', async () => {
  const { status, stdout, cwd } = claims('staleness', '--json', '--workers', '2', '--seed', '3');
  expect(status).toBe(0);
  const result = JSON.parse(stdout) as { claims: Claim[]; report: string; data: string[] };
  const idsOf = (verdict: string) => result.claims.filter((claim) => claim.verdict === verdict).map(({ id }) => id);
  expect(idsOf('reproduced')).toHaveLength(80);
  expect(idsOf('not reproducible')).toEqual(['bandwidth/95-a-day', 'bandwidth/8-a-day']);
  expect(idsOf('qualified').join(' ')).toBe(
    'T2/decaying-weight T1/cube-root T3/age T4/staggered T4/in-step loss/p=0.2 loss/p=0.5 delay',
  );
  const exact = Object.fromEntries(result.claims.map((claim) => [claim.id, claim.exact]));
  expect([2, 4, 10].map((m) => exact[`replicas/constant/m=${m}`]?.toFixed(4))).toEqual(['0.4323', '0.4670', '0.4872']);

  expect(result.report).toBe(join('statequake-claims', 'claims.html'));
  expect(readFileSync(join(cwd, result.report), 'utf8').match(/class="plot"/g)).toHaveLength(5);
  expect(result.data.filter((file) => existsSync(join(cwd, file)))).toHaveLength(6);

  const { losses } = await import('../../properties/staleness/claims/losses.ts');
  const here = await losses.run({ seed: 3, params: {}, progress: () => {} });
  expect(result.claims.slice(-3)).toEqual(here.claims.map((claim) => ({ protocol: 'staleness', ...claim })));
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
