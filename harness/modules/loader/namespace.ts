import { types } from 'node:util';

export type Namespace = Record<string, unknown>;

export const isObject = (value: unknown): value is object =>
  typeof value === 'function' || (typeof value === 'object' && value !== null);

const MARKS = { [Symbol.toStringTag]: { value: 'Module' }, __esModule: { value: true } };

/** The prototype of namespaces. */
export const NAMESPACE = Object.create(null, MARKS) as object;

export function isNamespace(value: object): boolean {
  try {
    return Reflect.get(value, Symbol.toStringTag) === 'Module';
  } catch {
    // It is a proxy that has been revoked.
    return false;
  }
}

/**
 * What an ES module gets when it imports some `module.exports`. Bundlers and vitest take the `default` of one that was
 * compiled from an ES module. Code that was written `forNode` expects the whole.
 */
export function namespaceOf(exports: unknown, forNode: boolean): Namespace {
  if (isObject(exports) && isNamespace(exports) && (!forNode || types.isModuleNamespaceObject(exports)))
    return exports as Namespace;
  const fields = (isObject(exports) ? exports : {}) as Namespace;
  // Whatever is not an own key yet is still found through the prototype.
  const namespace = Object.create(fields) as Namespace;
  for (const name of Array.isArray(fields) ? [] : Object.keys(fields))
    Object.defineProperty(namespace, name, { get: () => fields[name], enumerable: true, configurable: true });
  const value = !forNode && fields.__esModule && 'default' in fields ? fields.default : exports;
  return Object.defineProperties(namespace, { ...MARKS, default: { value, enumerable: true } });
}
