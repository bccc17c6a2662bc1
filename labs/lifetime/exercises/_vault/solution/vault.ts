import type { Redis } from 'ioredis';

/** Puts a refreshed token in the session's vault. */
export async function storeToken(redis: Redis, prefix: string, id: string, token: string, lifetimeSeconds: number): Promise<void> {
  // Activity renews the cookie, so it must renew the vault too, and from the
  // same setting. SET writes the value and the TTL in one command, and with XX
  // it does not bring back a vault that a logout has just deleted.
  await redis.set(prefix + id, token, 'EX', lifetimeSeconds, 'XX');
}
