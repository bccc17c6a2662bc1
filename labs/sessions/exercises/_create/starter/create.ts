import type { Redis } from 'ioredis';

/** Stores a new session that expires after idleSeconds. */
export async function create(redis: Redis, prefix: string, id: string, fields: Record<string, string>, idleSeconds: number): Promise<void> {
  // TODO: store fields in a hash at prefix + id, and give the key its TTL.
}
