import { InputError, type Params, unknownName } from '../harness/index.ts';
import { catalogue } from '../properties/index.ts';
import { claims as lease } from './lease/index.ts';
import { claims as overlay } from './overlay/index.ts';
import { claims as repair } from './repair/index.ts';
import { claims as staleness } from './staleness/index.ts';
import { claims as upload } from './upload/index.ts';
import type { ProtocolClaims } from './kit/claim.ts';

export const protocols: readonly ProtocolClaims[] = [lease, upload, overlay, repair, staleness];

/** The protocol with this name, or the one that a catalogue name such as `upload-bi:published` belongs to. */
export function protocolNamed(name: string): ProtocolClaims {
  const names = [...protocols.map(({ protocol }) => protocol), ...catalogue.map((scenario) => scenario.name)];
  const found = names.includes(name) && protocols.find(({ protocol }) => protocol === name.split(/[-:]/)[0]);
  if (!found) throw new InputError(unknownName('protocol', name, [...new Set(names)]));
  return found;
}

/** Every parameter of these protocols, with its default. */
export function declaredParams(chosen: readonly ProtocolClaims[]): Params {
  return Object.fromEntries(chosen.flatMap(({ params = {} }) => Object.entries(params)));
}

/** The part of `given` that a protocol knows. */
export function ownParams({ params = {} }: ProtocolClaims, given: Params): Params {
  return Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(params, name)));
}
