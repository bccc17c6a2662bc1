import type { Redis } from 'ioredis';

/** Returns the session's fields and restarts its countdown, or null if there is no such session. */
export async function touch(redis: Redis, prefix: string, id: string, idleSeconds: number): Promise<Record<string, string> | null> {
  // TODO: read the hash at prefix + id and renew its TTL.
  return null;
}
