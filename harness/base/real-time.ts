/** Real time in milliseconds, even under fake timers, which leave `uptime` alone. Not for use while a node's code runs. */
export const realMs = (): number => process.uptime() * 1000;
