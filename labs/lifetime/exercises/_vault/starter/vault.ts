import type { Redis } from 'ioredis';

/** Puts a refreshed token in the session's vault. */
export async function storeToken(redis: Redis, prefix: string, id: string, token: string, lifetimeSeconds: number): Promise<void> {
  const key = prefix + id;
  // Stay in step with the cookie: use the time that the vault has left.
  const left = await redis.ttl(key);
  await redis.set(key, token, 'EX', left > 0 ? left : lifetimeSeconds);
}
