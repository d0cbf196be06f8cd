import type { Params } from 'statequake';
import { expect } from 'vitest';
import type { Claim, Figure, ProtocolClaims } from '../../claims/kit/claim.ts';

/** Runs a protocol's experiments without drawing them, and gives its claims and figures by id. */
export async function measure(protocol: ProtocolClaims, given: Params = {}, experiments = protocol.experiments) {
  const [found, figures] = [new Map<string, Claim>(), new Map<string, Figure>()];
  for (const experiment of experiments) {
    const findings = await experiment.run({ seed: 3, params: { ...protocol.params, ...given }, progress: () => {} });
    for (const claim of findings.claims) found.set(claim.id, claim);
    for (const figure of findings.figures ?? []) figures.set(figure.id, figure);
  }
  return { found, figures };
}

/** Each claim has a section, a verdict just if it quotes the paper, a class just if it fails, and its findings explained. */
export function expectFair(claims: Iterable<Claim>, terms: ProtocolClaims['terms']) {
  for (const { id, section, paper, verdict, class: name, note = '' } of claims) {
    expect(section, id).toBeTruthy();
    expect(verdict === undefined, id).toBe(paper === undefined);
    expect(name !== undefined, id).toBe(verdict === 'refuted' || verdict === 'qualified');
    for (const finding of note.match(/\b[LRT]\d+\b/g) ?? []) expect(terms, id).toHaveProperty(finding);
  }
}
