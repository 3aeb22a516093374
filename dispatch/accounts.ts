// Counts the bytes that tensors hold. The collector frees what nobody disposes, so the count must hear from it.
import type { Backend } from "./backend.ts";

interface Account {
  /** Weak, so that a lost backend goes with its last tensor. */
  readonly backend: WeakRef<Backend>;
  live: number;
  /** The ticket that further storages may join. */
  shared?: Ticket;
  /** Tickets without a storage. They are still watched, which is the dear part of a new one. */
  readonly spare: Ticket[];
}

interface Debit {
  readonly account: Account;
  bytes: number;
  storages: number;
}

/** Stands for the bytes of the storages that hold it. They leave the account when it is collected. */
export interface Ticket {
  readonly debit: Debit;
}

/**
 * Each watched ticket costs memory until the program next waits, even once it is collected. Past this many,
 * storages share tickets, so that a synchronous loop of millions of ops stays small.
 */
const MAX_OWN_TICKETS = 2 ** 16;
const STORAGES_PER_TICKET = 1024;
const MAX_SPARE_TICKETS = 64;
let watched = 0;

const accounts = new Set<Account>(), accountsByBackend = new WeakMap<Backend, Account>();
const closed = new FinalizationRegistry<Account>((account) => {
  accounts.delete(account);
  account.spare.length = 0;
});
const forgotten = new FinalizationRegistry<Debit>((debit) => {
  const { account } = debit;
  account.live -= debit.bytes;
  debit.bytes = 0;
  account.shared = undefined;
  watched--;
});

function accountOf(backend: Backend): Account {
  let account = accountsByBackend.get(backend);
  if (!account) {
    accountsByBackend.set(backend, account = { backend: new WeakRef(backend), live: 0, spare: [] });
    accounts.add(account);
    closed.register(backend, account);
  }
  return account;
}

/** Counts a storage's bytes as live. It must hold the ticket until it calls `refund`. */
export function charge(backend: Backend, bytes: number): Ticket {
  const account = accountOf(backend);
  let ticket = account.shared ?? account.spare.pop();
  if (!ticket) {
    ticket = { debit: { account, bytes: 0, storages: 0 } };
    forgotten.register(ticket, ticket.debit, ticket.debit);
    watched++;
  }
  const { debit } = ticket;
  account.live += bytes;
  debit.bytes += bytes;
  account.shared = ++debit.storages < STORAGES_PER_TICKET && watched > MAX_OWN_TICKETS ? ticket : undefined;
  return ticket;
}

export function refund(ticket: Ticket, bytes: number): void {
  const { debit } = ticket, { account } = debit;
  account.live -= bytes;
  debit.bytes -= bytes;
  if (--debit.storages > 0) return;
  if (account.shared === ticket) account.shared = undefined;
  if (account.spare.length < MAX_SPARE_TICKETS) account.spare.push(ticket);
  else {
    forgotten.unregister(debit);
    watched--;
  }
}

/** A storage's share of an account. It does not keep the storage's ticket from being collected. */
export interface Share {
  readonly debit: Debit;
  bytes: number;
}

/** Takes a storage that is known to be collected out of its account, without waiting to be told. */
export function forgive(share: Share): void {
  const { debit } = share, bytes = Math.min(share.bytes, debit.bytes);
  debit.account.live -= bytes;
  debit.bytes -= bytes;
  share.bytes = 0;
}

/** Bytes of tensor memory. */
export interface MemoryUse {
  /** Held by tensors that have been neither disposed nor collected. */
  readonly live: number;
  /** Freed, and kept for reuse. */
  readonly pooled: number;
}

/** The memory of every instance of a device, or of all devices. */
export function memoryUse(device?: string): MemoryUse {
  let live = 0, pooled = 0;
  for (const account of accounts) {
    const backend = account.backend.deref();
    if (!backend || (device !== undefined && backend.device !== device)) continue;
    live += account.live;
    pooled += backend.pooledBytes ?? 0;
  }
  return { live, pooled };
}
