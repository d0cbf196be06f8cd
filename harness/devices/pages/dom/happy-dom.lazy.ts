export { BrowserWindow, Event, EventTarget, GlobalWindow, PropertySymbol } from 'happy-dom';
export { default as AsyncTaskManager } from 'happy-dom/lib/async-task-manager/AsyncTaskManager.js';
export { default as DEFAULT_SETTINGS } from 'happy-dom/lib/browser/DefaultBrowserSettings.js';
export { default as WindowBrowserContext } from 'happy-dom/lib/window/WindowBrowserContext.js';
