import type { Job } from "../core/records";

// Which jobs a worker has room for. A family's slots take any job. When they are full, its quick room takes quick jobs,
// one for each account. An account whose quick jobs are running in the slots is being served, and gets no place there.

/** A running job's place. */
export type Seat = {
  job: Pick<Job, "id" | "accountId">;
  isInQuickRoom: boolean;
  /** It was expected to be quick, and has not overrun. */
  isQuick: boolean;
};

export type Capacity = { slots: number; quickSlots: number };

export function hasFreeSlot(seats: readonly Seat[], { slots }: Capacity): boolean {
  return seats.filter((seat) => !seat.isInQuickRoom).length < slots;
}

export function hasFreeQuickSlot(seats: readonly Seat[], { quickSlots }: Capacity): boolean {
  return seats.filter((seat) => seat.isInQuickRoom).length < quickSlots;
}

export function accountsKeptOut(seats: readonly Seat[]): string[] {
  return seats.filter((seat) => seat.isInQuickRoom || seat.isQuick).map((seat) => seat.job.accountId);
}

/** A room that holds nothing but jobs that overran would not come free soon. The newest has the least work to lose. */
export function seatToVacate<Taken extends Seat>(seats: readonly Taken[]): Taken | undefined {
  const room = seats.filter((seat) => seat.isInQuickRoom);
  return room.some((seat) => seat.isQuick) ? undefined : room.at(-1);
}
