// Runs tests on the build and the oldest XState in the peer range: npx vitest run --config test/package/oldest.config.ts <files>

import { project } from '../built.config.ts';

const moduleOf = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
const hooks = moduleOf(
  `export const resolve = (name, context, next) => next(name.replace(/^xstate(?=\\/|$)/, 'xstate-oldest'), context);`,
);
const register = moduleOf(`import { register } from 'node:module'; register(${JSON.stringify(hooks)});`);

// The alias is for the tests, which Vite resolves, and the hooks are for the build, which Node does.
export default {
  ...project({ execArgv: ['--import', register] }),
  resolve: { alias: [{ find: /^xstate(\/.*)?$/, replacement: 'xstate-oldest$1' }] },
};
