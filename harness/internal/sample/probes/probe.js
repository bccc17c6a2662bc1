// Reports which line of a sample printed what. The sample's first line evaluates
// this, and calls the result with an error made there, whose stack names its file.
(origin) => {
  const { inspect } = process.getBuiltinModule('util');
  const { writeSync } = process.getBuiltinModule('fs');
  const { Socket } = process.getBuiltinModule('net');
  globalThis.require ??= process.getBuiltinModule('module').createRequire(`${process.cwd()}/`);
  Error.stackTraceLimit = 50;

  const frame = /([^\s(]+(?: [^\s(]+)*?):(\d+):\d+\)?$/;
  const frames = (error) => String(error?.stack).split('\n').map((line) => frame.exec(line.replace(/^\s*at (async )?/, ''))).filter(Boolean);
  const file = frames(origin)[0]?.[1];
  const linesOf = (error) => frames(error).filter((found) => found[1] === file).map((found) => Number(found[2]));
  const report = (kind, lines, text = '', views = []) => writeSync(1, `~~rehearse~${JSON.stringify({ kind, lines, text, views })}`);

  const spell = (value) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });
  const viewsOf = (value) => {
    if (!(value instanceof Error)) return [spell(value)];
    const names = [value.constructor.name, value.name];
    const message = value.message || value.code;
    return [...names.flatMap((name) => [`${name}: ${message}`, `[${name}: ${message}]`]), message, ...names];
  };
  const reportError = (kind, lines, error) => report(kind, lines, viewsOf(error)[0], viewsOf(error));

  let views = [];
  for (const [kind, stream] of [['out', process.stdout], ['err', process.stderr]]) {
    stream.write = (chunk, ...rest) => {
      report(kind, linesOf(new Error()), Buffer.from(chunk).toString(), views);
      rest.find((argument) => typeof argument === 'function')?.();
      return true;
    };
  }
  for (const name of ['log', 'info', 'error']) {
    const print = console[name];
    console[name] = (...values) => {
      views = values.length === 1 ? viewsOf(values[0]) : [];
      print(...values);
      views = [];
    };
  }

  // An error from the server has no frame of the sample's in its stack.
  let awaitedAt = 0;
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') === 0) reportError('crash', [...linesOf(error), awaitedAt], error);
  });

  // Many samples never close their client, or await their main function. One that
  // waits for nothing but what a server may send unasked is at rest.
  const unanswered = new Set();
  let quietTicks = 0;
  const { write, push } = Socket.prototype;
  Socket.prototype.write = function (...args) {
    unanswered.add(this);
    quietTicks = 0;
    return write.apply(this, args);
  };
  Socket.prototype.push = function (...args) {
    unanswered.delete(this);
    quietTicks = 0;
    return push.apply(this, args);
  };
  const isAtRest = () => {
    const waits = process.getActiveResourcesInfo().some((name) => !/^(TCPSocketWrap|TCPServerWrap|PipeWrap|TTYWrap)$/.test(name));
    quietTicks = waits || [...unanswered].some((socket) => !socket.destroyed) ? 0 : quietTicks + 1;
    return quietTicks > 3;
  };
  // A block that polls or blocks may be waiting for the next one.
  const patienceMs = 5000;
  const next = (block) => {
    const since = Date.now();
    const go = () => {
      clearInterval(watch);
      process.off('beforeExit', go);
      block();
    };
    const watch = setInterval(() => (isAtRest() || Date.now() - since > patienceMs) && go(), 2).unref();
    process.on('beforeExit', go);
    quietTicks = 0;
  };

  globalThis._rehearse = {
    at(line) {
      awaitedAt = line;
    },
    begin(line) {
      report('begin', [line]);
      return line;
    },
    value(line, value) {
      const settled = (result) => void report('value', [line], spell(result), typeof result === 'string' ? [result] : []);
      if (value instanceof Promise) value.then(settled, (error) => reportError('raised', [line], error));
      else settled(value);
      return value;
    },
    raised: (line, error) => reportError('raised', [line], error),
    next,
    end: () => setInterval(() => isAtRest() && process.exit(), 30).unref(),
  };
};
