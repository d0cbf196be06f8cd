// The build bundles this file with what it passes on, so that users do not install those.

export { parse } from 'csv-parse/sync';
export { stringify } from 'csv-stringify/sync';
