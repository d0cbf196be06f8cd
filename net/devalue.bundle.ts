// The build bundles this library into this file, so that users need not install it.

export { DevalueError, parse, stringify } from 'devalue';
