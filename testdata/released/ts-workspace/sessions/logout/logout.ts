import type { Redis } from 'ioredis';

/** Ends a session. The caller clears the cookie. */
export async function logout(redis: Redis, prefix: string, id: string): Promise<void> {
  // DEL would do as well. UNLINK frees a large value in the background.
  await redis.unlink(prefix + id);
}
