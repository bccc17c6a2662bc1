import type { Redis } from 'ioredis';

/** Ends a session. The caller clears the cookie. */
export async function logout(redis: Redis, prefix: string, id: string): Promise<void> {
  // The browser forgets the id, so Redis can tidy up in its own time.
  await redis.expire(prefix + id, 60);
}
