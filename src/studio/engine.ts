import { useLayoutEffect, useState } from "preact/hooks";
import type { InputErrorCode, Place } from "../core/errors.js";

export interface Request {
  page: string;
  job: string;
  input: unknown;
}

export interface Failure {
  message: string;
  code?: InputErrorCode;
  where?: Place;
}

export interface Outcome<Value> {
  value?: Value;
  failure?: Failure;
}

interface Task {
  request: Request;
  settle(outcome: Outcome<unknown>): void;
  deadline?: ReturnType<typeof setTimeout>;
}

/** Work that nobody wants any more may go on this long, which is about what a fresh worker costs. */
const PATIENCE_MILLISECONDS = 400;

const script = URL.createObjectURL(new Blob([ergodicEngine], { type: "text/javascript" }));

type Job = (input: never) => unknown;
type ValueOf<J extends Job> = Awaited<ReturnType<J>>;

/** A worker of its own, and the ways to call the functions of a page's `jobs.ts` in it. They run one at a time, in order. */
export function engineFor<Jobs extends Record<keyof Jobs, Job>>(page: string) {
  type Name = keyof Jobs & string;
  const enqueue = workerQueue();

  function ask<N extends Name>(job: N, input: Parameters<Jobs[N]>[0], signal?: AbortSignal) {
    return new Promise<Outcome<ValueOf<Jobs[N]>>>((settle) =>
      enqueue({ request: { page, job, input }, settle } as Task, signal),
    );
  }

  /** Runs a job whenever a field of `input` changes, unless it is `undefined`. The last value stays until the next. */
  function useJob<N extends Name>(job: N, input: Parameters<Jobs[N]>[0] | undefined) {
    const [last, setLast] = useState<Outcome<ValueOf<Jobs[N]>> & { fields?: unknown[] }>({});
    const fields: unknown[] = [job, ...Object.values(input ?? {})];
    useLayoutEffect(() => {
      if (!input) return undefined;
      const wanted = new AbortController();
      ask(job, input, wanted.signal).then((outcome) => setLast(({ value }) => ({ value, ...outcome, fields })));
      return () => wanted.abort();
    }, [fields.length, ...fields]);
    return { ...last, isBusy: Boolean(input) && fields.some((field, at) => field !== last.fields?.[at]) };
  }

  return { ask, useJob };
}

function workerQueue(): (task: Task, signal?: AbortSignal) => void {
  const waiting = new Set<Task>();
  let running: Task | undefined;
  let worker: Worker | undefined;

  function runNext(): void {
    clearTimeout(running?.deadline);
    [running] = waiting;
    if (!running) return;
    waiting.delete(running);
    worker ??= startWorker();
    worker.postMessage(running.request);
  }

  function replaceWorker(): void {
    worker?.terminate();
    worker = undefined;
    runNext();
  }

  function startWorker(): Worker {
    const fresh = new Worker(script);
    fresh.onmessage = ({ data }) => {
      if (fresh !== worker) return;
      running?.settle(data);
      runNext();
    };
    fresh.onerror = ({ message }) => {
      if (fresh !== worker) return;
      running?.settle({ failure: { message: message ?? "The engine could not be started." } });
      replaceWorker();
    };
    return fresh;
  }

  return (task, signal) => {
    signal?.addEventListener("abort", () => {
      waiting.delete(task);
      // The engine is synchronous, so the one way to stop it is to end its worker.
      if (running === task) task.deadline = setTimeout(replaceWorker, PATIENCE_MILLISECONDS);
    });
    waiting.add(task);
    if (!running) runNext();
  };
}
