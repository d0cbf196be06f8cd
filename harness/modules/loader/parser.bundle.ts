export { decode, encode } from '@jridgewell/sourcemap-codec';
export { parse } from 'acorn';
export { analyze } from 'eslint-scope';
