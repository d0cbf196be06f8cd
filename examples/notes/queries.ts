import { QueryClient } from '@tanstack/query-core';
import { get } from './api.ts';

const queryClient = new QueryClient();
queryClient.mount();

export const load = (path: string) => queryClient.fetchQuery({ queryKey: [path], queryFn: () => get(path) });
