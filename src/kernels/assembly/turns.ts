import { Integers } from "./span";

// For bands that depend on those before them. Each takes a number as it starts, so whatever it waits for is under way.
// `turns` starts as zeros, and holds how many numbers were taken and, a cache line on, how many turns are over.

const OVER: i32 = 16;
/** As in `board.ts` and `pool-node.ts`: poll for some 0.2 ms, then sleep, and take so many seconds of silence for a lost thread. */
const SPINS: i32 = 400_000;
const PATIENCE_SECONDS: i32 = 120;

export function takeTurn(turns: Integers): i32 {
  if (ASC_FEATURE_THREADS) return atomic.add<i32>(turns.address(0), 1);
  else return turns[0]++;
}

/** Waits until the turns up to `turn` are over. On one thread they always are. */
export function awaitTurn(turns: Integers, turn: i32): void {
  if (ASC_FEATURE_THREADS) {
    const address = turns.address(OVER);
    for (let tries = 0, over = atomic.load<i32>(address); over <= turn; over = atomic.load<i32>(address)) {
      if (tries < SPINS || atomic.wait<i32>(address, over, 1_000_000_000) === AtomicWaitResult.TIMED_OUT) tries++;
      if (tries > SPINS + PATIENCE_SECONDS) unreachable();
    }
  }
}

/** Ends a turn. The one before it must be over. */
export function endTurn(turns: Integers, turn: i32): void {
  if (ASC_FEATURE_THREADS) {
    atomic.store<i32>(turns.address(OVER), turn + 1);
    atomic.notify(turns.address(OVER), -1);
  } else turns[OVER] = turn + 1;
}
