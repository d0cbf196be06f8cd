import { persist } from 'zustand/middleware';
import { createStore } from 'zustand/vanilla';

// The bug: any change saves the whole store, and so a tab may put its old token over another tab's new one.
const store = createStore(persist(() => ({ refreshToken: '', theme: 'light' }), { name: 'session' }));

export const session = store;
export const settings = store;
