import { randomBytes } from 'node:crypto';

/** Returns the id for a new session of that user. */
export function newId(userId: string): string {
  // The user plays no part: the id is only a reference to the session.
  return randomBytes(16).toString('base64url');
}
