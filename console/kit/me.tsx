import { createContext, use } from 'react';
import type { Reply } from './api';

export type Role = 'viewer' | 'operator' | 'admin';
export type Me = Reply<'/v1/me'>;

const RANKS: Role[] = ['viewer', 'operator', 'admin'];

export const MeContext = createContext<Me | undefined>(undefined);

export const useMe = (): Me => use(MeContext)!;

/** Only decides what is offered. The API enforces the roles. */
export const useCan = (role: Role): boolean => RANKS.indexOf(useMe().role ?? 'viewer') >= RANKS.indexOf(role);

export function Can({ role, children }: { role: Role; children: React.ReactNode }) {
  return useCan(role) ? children : null;
}
