import type { Redis } from 'ioredis';

/** Moves a session to a new id, and reports whether there was one to move. */
export async function rotate(redis: Redis, prefix: string, oldID: string, newID: string): Promise<boolean> {
  // TODO: move the session from prefix + oldID to prefix + newID.
  return false;
}
