import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FINDINGS as lease } from '../../properties/lease/findings.ts';
import { FINDINGS as overlay } from '../../properties/overlay/findings.ts';
import { FINDINGS as repair } from '../../properties/repair/findings.ts';
import { FINDINGS as staleness } from '../../properties/staleness/findings.ts';
import { FINDINGS as upload } from '../../properties/upload/findings.ts';
import { ROOT } from '../support/cli.ts';

test.each(Object.entries({ upload, overlay, repair, lease, staleness }))(
  'the page of %s has the ids, sections and classes that the reports give',
  (protocol, findings) => {
    const rows = readFileSync(join(ROOT, `docs/protocols/${protocol}.md`), 'utf8').match(/^\| [A-Z]\d.*/gm)!;
    expect(rows.map((row) => row.split(/ *\| */).slice(1, 4))).toEqual(
      Object.values(findings).map((finding) => [finding.id, finding.section, finding.class]),
    );
  },
);
