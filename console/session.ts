import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Tier, TierLimits } from "../src/core/tiers";

export type Account = { id: string; name: string; tier: Tier; admin: boolean };
export type Limits = TierLimits & { conversions_per_minute: number };
export type Me = { account: Account; limits: Limits; uses_password: boolean };
export type Session = Me & { csrf_token: string };

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = useContext(MeContext);
  if (!me) throw new Error("useMe() is for pages behind the sign-in.");
  return me;
}
