const numbers = new Intl.NumberFormat('en-US', { maximumFractionDigits: 3 });

export const number = (value: number): string => numbers.format(value);
export const time = (at: number): string => `${number(at)} ms`;
export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
