import { persist } from 'zustand/middleware';
import { createStore } from 'zustand/vanilla';

// The fix: the token is saved by itself, and so only when it is new.
export const session = createStore(persist(() => ({ refreshToken: '' }), { name: 'session' }));
export const settings = createStore(persist(() => ({ theme: 'light' }), { name: 'settings' }));
