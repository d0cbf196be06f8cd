// How a failure of a published design is classed, so that its authors are blamed for no more than they wrote.

export const FINDING_CLASSES = {
  defect: "It fails inside the paper's own model, under every reasonable reading.",
  slip: 'A figure, a formula or a sentence contradicts the rest of the paper, which is right.',
  erratum: "A statement needs a small correction, which the paper's own proof supplies. Nothing changes in practice.",
  ambiguity: 'It fails under one reading of the paper and holds under another.',
  'beyond the model': 'It needs a fault or a case that the paper excludes.',
} as const;

export type FindingClass = keyof typeof FINDING_CLASSES;

/** One way in which a published design fails. */
export interface Finding {
  /** As in the manual, such as `D4`. */
  readonly id: string;
  readonly class: FindingClass;
  /** Where the paper says what fails, such as `§3.1` or `Lemma A.7`. */
  readonly section: string;
  /** What goes wrong, in a sentence. */
  readonly summary: string;
  /** What the sound version does about it, in a sentence. For a finding that `check` can report. */
  readonly repair?: string;
}

/** A paper's findings, each with its key as its id. Its page in docs/protocols/ lists the same ones. */
export function findingsOf<Id extends string>(table: Record<Id, Omit<Finding, 'id'>>): Readonly<Record<Id, Finding>> {
  const entries = Object.entries<Omit<Finding, 'id'>>(table).map(([id, finding]) => [id, { id, ...finding }]);
  return Object.fromEntries(entries) as Record<Id, Finding>;
}

/** For a scenario's `remark`. */
export function findingText({ id, class: name, section, summary, repair }: Finding): string {
  const text = `Finding ${id} (${section})\nClass: ${name}. ${FINDING_CLASSES[name]}\n${summary}`;
  return repair ? `${text}\n${repair}` : text;
}

/** For the `terms` of a protocol's claims, whose notes name findings by id. */
export function findingTerms(findings: Readonly<Record<string, Finding>>): Record<string, string> {
  return Object.fromEntries(
    Object.values(findings).map(({ id, class: name, section, summary }) => [
      id,
      `A finding (${name}, ${section}). ${summary}`,
    ]),
  );
}
