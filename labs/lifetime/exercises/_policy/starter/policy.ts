/** Returns why a session has ended, or '' if it has not. Times and limits are in milliseconds. */
export function evaluate(createdAt: number, lastActivity: number, now: number, idle: number, absolute: number): string {
  // TODO: return 'absolute_timeout' or 'idle_timeout' when a limit is passed.
  return '';
}
