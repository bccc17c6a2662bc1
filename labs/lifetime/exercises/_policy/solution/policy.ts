/** Returns why a session has ended, or '' if it has not. Times and limits are in milliseconds. */
export function evaluate(createdAt: number, lastActivity: number, now: number, idle: number, absolute: number): string {
  if (absolute > 0 && now - createdAt > absolute) return 'absolute_timeout';
  if (idle > 0 && now - lastActivity > idle) return 'idle_timeout';
  return '';
}
