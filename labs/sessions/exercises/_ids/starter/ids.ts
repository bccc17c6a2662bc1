/** Returns the id for a new session of that user. */
export function newId(userId: string): string {
  return `${userId}-${process.hrtime.bigint()}`;
}
