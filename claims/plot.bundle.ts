// The build bundles this file with what it passes on, so that users do not install those.

export * as Plot from '@observablehq/plot';
export { parseHTML } from 'linkedom';
